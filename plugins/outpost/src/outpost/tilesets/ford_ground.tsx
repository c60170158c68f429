<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="ford_ground" tilewidth="48" tileheight="48" tilecount="48" columns="8">
 <image source="ford_ground.png" width="384" height="288"/>
</tileset>
