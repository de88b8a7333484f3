<tileset name="set" tilewidth="2" tileheight="2" margin="1" spacing="1">
 <image source="level_tiles.png"/>
 <tile id="0"><animation><frame tileid="0" duration="100"/><frame tileid="3" duration="200"/></animation></tile>
</tileset>
