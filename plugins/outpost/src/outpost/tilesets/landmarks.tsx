<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="landmarks" tilewidth="144" tileheight="144" tilecount="2" columns="2">
 <image source="landmarks.png" width="288" height="144"/>
</tileset>
