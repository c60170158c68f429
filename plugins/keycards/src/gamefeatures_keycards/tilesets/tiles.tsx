<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="tiles" tilewidth="32" tileheight="32" tilecount="144" columns="16">
 <image source="tiles.png" width="512" height="288"/>
 <tile id="81"><objectgroup draworder="index"><object id="1" x="2" y="2" width="28" height="28"><ellipse/></object></objectgroup></tile>
 <tile id="82"><objectgroup draworder="index"><object id="1" x="2" y="2" width="28" height="28"><ellipse/></object></objectgroup></tile>
</tileset>
