<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="summit_ground" tilewidth="48" tileheight="48" tilecount="48" columns="8">
 <image source="summit_ground.png" width="384" height="288"/>
</tileset>
