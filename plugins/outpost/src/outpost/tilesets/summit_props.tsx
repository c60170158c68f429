<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="summit_props" tilewidth="72" tileheight="72" tilecount="4" columns="4">
 <tileoffset x="-12" y="0"/>
 <image source="summit_props.png" width="288" height="72"/>
</tileset>
