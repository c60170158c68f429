<?xml version="1.0" encoding="UTF-8"?>
<tileset name="ground" tilewidth="16" tileheight="16" tilecount="4" columns="2">
 <image source="ground.png" width="32" height="32"/>
 <tile id="1">
  <properties><property name="solid" type="bool" value="true"/></properties>
 </tile>
 <tile id="2">
  <objectgroup><object id="1" x="0" y="0" width="4" height="8"/></objectgroup>
 </tile>
 <tile id="3" type="Coin">
  <properties><property name="worth" type="int" value="1"/></properties>
  <animation><frame tileid="3" duration="100"/><frame tileid="0" duration="250"/></animation>
 </tile>
</tileset>
