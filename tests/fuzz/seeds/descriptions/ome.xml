<OME xmlns="urn:ome" UUID="a"><Image>
<Pixels SizeX="5" SizeY="4" SizeZ="3" SizeC="2" SizeT="2" DimensionOrder="XYZCT"
 PhysicalSizeX="0.1" PhysicalSizeY="0.1" PhysicalSizeZ="300" PhysicalSizeZUnit="nm">
<TiffData IFD="1" FirstZ="0" FirstC="0" FirstT="0" PlaneCount="6"><UUID>a</UUID></TiffData>
<TiffData IFD="7" FirstT="1" NumPlanes="6"/>
</Pixels></Image><Image><Pixels SizeX="2" SizeY="2"/></Image></OME>
