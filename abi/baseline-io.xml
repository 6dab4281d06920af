<abi-corpus version='2.1' soname='libvoxpeak-io.so.1'>
  <elf-function-symbols>
    <elf-symbol name='vxp_file_close' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_file_error' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_file_open' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_file_read' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_file_reader' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_file_set_limits' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_add' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_add_counts' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_add_rows' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_begin' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_column' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_create' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_destroy' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_drop' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_finish' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_flush' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_source_of' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_list_warning' version='VOXPEAK_IO_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='file.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <array-type-def dimensions='1' type-id='a0eb0f08' size-in-bits='192' id='ea00fd49'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='2' type-id='a0eb0f08' size-in-bits='576' id='d68e5406'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <enum-decl name='vxp_memory' id='896d5cb8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_MEMORY_HOST' value='0'/>
      <enumerator name='VXP_MEMORY_PINNED' value='1'/>
      <enumerator name='VXP_MEMORY_DEVICE' value='2'/>
    </enum-decl>
    <enum-decl name='vxp_status' id='059b2929'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_OK' value='0'/>
      <enumerator name='VXP_ERROR_ARGUMENT' value='1'/>
      <enumerator name='VXP_ERROR_MEMORY' value='2'/>
      <enumerator name='VXP_ERROR_UNAVAILABLE' value='3'/>
      <enumerator name='VXP_ERROR_DEVICE' value='4'/>
      <enumerator name='VXP_ERROR_LIMIT' value='5'/>
      <enumerator name='VXP_ERROR_READ' value='6'/>
      <enumerator name='VXP_ERROR_CANCELLED' value='7'/>
      <enumerator name='VXP_ERROR_WRITE' value='8'/>
    </enum-decl>
    <enum-decl name='vxp_type' id='bdff1007'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_U8' value='1'/>
      <enumerator name='VXP_I8' value='2'/>
      <enumerator name='VXP_U16' value='3'/>
      <enumerator name='VXP_I16' value='4'/>
      <enumerator name='VXP_U32' value='5'/>
      <enumerator name='VXP_I32' value='6'/>
      <enumerator name='VXP_U64' value='7'/>
      <enumerator name='VXP_I64' value='8'/>
      <enumerator name='VXP_F16' value='9'/>
      <enumerator name='VXP_BF16' value='10'/>
      <enumerator name='VXP_F32' value='11'/>
      <enumerator name='VXP_F64' value='12'/>
    </enum-decl>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <array-type-def dimensions='1' type-id='a6c45d85' size-in-bits='96' id='c723f882'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
    <array-type-def dimensions='1' type-id='3ff5601b' size-in-bits='96' id='e86b43ed'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9da381c4' size-in-bits='512' id='e9d3a943'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1'/>
    </array-type-def>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f'/>
    <class-decl name='vxp_array' size-in-bits='1536' is-struct='yes' visibility='default' id='de47f96b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='9d245213' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='memory' type-id='37481904' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='axes' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='shape' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='strides' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1216'>
        <var-decl name='owner' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='reserved' type-id='85c64d26' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_double3' size-in-bits='192' is-struct='yes' visibility='default' id='13bcd94c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='z' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='y' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='x' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_file' size-in-bits='3328' is-struct='yes' visibility='default' id='0393f8ec'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='format' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='type' type-id='9d245213' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='160'>
        <var-decl name='is_y_inverted' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='frames' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='channels' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shape' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='axes' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='spacing' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='spacing_source' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='world' type-id='4043d3c1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='cell' type-id='c86e58a0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='level' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='levels' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='series' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='dataset' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2752'>
        <var-decl name='grain' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2944'>
        <var-decl name='is_cached' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3008'>
        <var-decl name='parts' type-id='dc332bc2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3072'>
        <var-decl name='part_count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3136'>
        <var-decl name='warnings' type-id='13956559' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3200'>
        <var-decl name='warning_count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3264'>
        <var-decl name='has_separate_frames' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_file_channel' size-in-bits='192' is-struct='yes' visibility='default' id='8d0ffbe0'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='file' type-id='73e437ea' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='frame' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='channel' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_file_identity' size-in-bits='128' is-struct='yes' visibility='default' id='120888d7'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='device' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='inode' type-id='9c313c2d' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_file_region' size-in-bits='512' is-struct='yes' visibility='default' id='a7c86211'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='frame' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='channel' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='origin' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='shape' type-id='f556f075' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_int3' size-in-bits='192' is-struct='yes' visibility='default' id='0b39b160'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='z' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='y' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='x' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_map_cell' size-in-bits='384' is-struct='yes' visibility='default' id='494a9dc9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='start' type-id='e86b43ed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='grid' type-id='e86b43ed' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='angles' type-id='c723f882' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='288'>
        <var-decl name='origin' type-id='c723f882' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_open_options' size-in-bits='512' is-struct='yes' visibility='default' id='23d385c3'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='level' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='series' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='dataset' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='axes' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='raw' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='is_big_endian' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='is_footprint' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='image' type-id='59aa05cd' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_reader' size-in-bits='960' is-struct='yes' visibility='default' id='e3794165'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='user' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='read' type-id='3bfa833f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='read_mask' type-id='3bfa833f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='progress' type-id='4705c750' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='grain' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='parallel' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='read_map' type-id='5b864336' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_world' size-in-bits='1280' is-struct='yes' visibility='default' id='83189d56'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='unit' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='directions' type-id='d68e5406' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='steps' type-id='ea00fd49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='start' type-id='ea00fd49' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='origin' type-id='ea00fd49' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='vxp_array' type-id='de47f96b' id='d367ede0'/>
    <typedef-decl name='vxp_double3' type-id='13bcd94c' id='1f7403ff'/>
    <typedef-decl name='vxp_file' type-id='0393f8ec' id='37cbed25'/>
    <typedef-decl name='vxp_file_channel' type-id='8d0ffbe0' id='62a56059'/>
    <typedef-decl name='vxp_file_identity' type-id='120888d7' id='33d67e2c'/>
    <typedef-decl name='vxp_file_region' type-id='a7c86211' id='932d52da'/>
    <typedef-decl name='vxp_int3' type-id='0b39b160' id='f556f075'/>
    <typedef-decl name='vxp_map_cell' type-id='494a9dc9' id='c86e58a0'/>
    <typedef-decl name='vxp_memory' type-id='896d5cb8' id='37481904'/>
    <typedef-decl name='vxp_open_options' type-id='23d385c3' id='b0ca8606'/>
    <typedef-decl name='vxp_progress_function' type-id='662663be' id='60aee415'/>
    <typedef-decl name='vxp_read_function' type-id='97d6aafd' id='a09b6628'/>
    <typedef-decl name='vxp_read_map_function' type-id='56fadbf6' id='4f0d304b'/>
    <typedef-decl name='vxp_reader' type-id='e3794165' id='3fd66cd4'/>
    <typedef-decl name='vxp_status' type-id='059b2929' id='652aba7d'/>
    <typedef-decl name='vxp_type' type-id='bdff1007' id='9d245213'/>
    <typedef-decl name='vxp_world' type-id='83189d56' id='4043d3c1'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='256' id='85c64d26'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9'/>
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <qualified-type-def type-id='d367ede0' const='yes' id='7193bff0'/>
    <pointer-type-def type-id='7193bff0' size-in-bits='64' id='a597042e'/>
    <qualified-type-def type-id='37cbed25' const='yes' id='6d67f735'/>
    <pointer-type-def type-id='6d67f735' size-in-bits='64' id='59aa05cd'/>
    <qualified-type-def type-id='33d67e2c' const='yes' id='bed3065c'/>
    <pointer-type-def type-id='bed3065c' size-in-bits='64' id='dc332bc2'/>
    <qualified-type-def type-id='932d52da' const='yes' id='83ede7ca'/>
    <pointer-type-def type-id='83ede7ca' size-in-bits='64' id='8f8405a0'/>
    <qualified-type-def type-id='b0ca8606' const='yes' id='04101876'/>
    <pointer-type-def type-id='04101876' size-in-bits='64' id='c15658d4'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='d367ede0' size-in-bits='64' id='e2f993eb'/>
    <pointer-type-def type-id='37cbed25' size-in-bits='64' id='73e437ea'/>
    <pointer-type-def type-id='73e437ea' size-in-bits='64' id='3043c340'/>
    <pointer-type-def type-id='62a56059' size-in-bits='64' id='9c6acaa6'/>
    <pointer-type-def type-id='60aee415' size-in-bits='64' id='4705c750'/>
    <pointer-type-def type-id='a09b6628' size-in-bits='64' id='3bfa833f'/>
    <pointer-type-def type-id='4f0d304b' size-in-bits='64' id='5b864336'/>
    <pointer-type-def type-id='3fd66cd4' size-in-bits='64' id='c6f51bb5'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='vxp_file_open' mangled-name='vxp_file_open' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_file_open@@VOXPEAK_IO_1.1'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='c15658d4'/>
      <parameter type-id='3043c340'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_file_close' mangled-name='vxp_file_close' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_file_close@@VOXPEAK_IO_1.1'>
      <parameter type-id='73e437ea'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_file_error' mangled-name='vxp_file_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_file_error@@VOXPEAK_IO_1.1'>
      <parameter type-id='73e437ea'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_file_set_limits' mangled-name='vxp_file_set_limits' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_file_set_limits@@VOXPEAK_IO_1.1'>
      <parameter type-id='73e437ea'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='9da381c4'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_file_read' mangled-name='vxp_file_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_file_read@@VOXPEAK_IO_1.1'>
      <parameter type-id='73e437ea'/>
      <parameter type-id='8f8405a0'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_file_reader' mangled-name='vxp_file_reader' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_file_reader@@VOXPEAK_IO_1.1'>
      <parameter type-id='9c6acaa6'/>
      <parameter type-id='e2f993eb'/>
      <parameter type-id='c6f51bb5'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-type size-in-bits='64' id='97d6aafd'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='a597042e'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='662663be'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='a0eb0f08'/>
      <return type-id='95e97e5e'/>
    </function-type>
    <function-type size-in-bits='64' id='56fadbf6'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='505bed1a'/>
      <parameter type-id='a597042e'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='list.c' language='LANG_C11'>
    <enum-decl name='vxp_list_format' id='38c3a96b'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_LIST_CSV' value='0'/>
      <enumerator name='VXP_LIST_TSV' value='1'/>
      <enumerator name='VXP_LIST_NPY' value='2'/>
      <enumerator name='VXP_LIST_STAR' value='3'/>
      <enumerator name='VXP_LIST_NAPARI' value='4'/>
    </enum-decl>
    <class-decl name='vxp_list_options' size-in-bits='320' is-struct='yes' visibility='default' id='1505d2df'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='format' type-id='e986e617' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='has_file_column' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='has_channel_column' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='spool_folder' type-id='80f4b756' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_list_source' size-in-bits='2240' is-struct='yes' visibility='default' id='de981f3e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='path' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='input' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='axes' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='frames' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='channels' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='channel' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='shape' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='spacing' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='world' type-id='4043d3c1' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='slices' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2208'>
        <var-decl name='is_y_inverted' type-id='3ff5601b' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_named_array' size-in-bits='128' is-struct='yes' visibility='default' id='fc359fed'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='array' type-id='a597042e' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_peak' size-in-bits='576' is-struct='yes' visibility='default' id='3dc14721'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='item' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='index' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='voxel' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='position' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='vxp_context' type-id='78501255' id='276e3672'/>
    <typedef-decl name='vxp_list' type-id='bb853226' id='aeebe413'/>
    <typedef-decl name='vxp_list_format' type-id='38c3a96b' id='e986e617'/>
    <typedef-decl name='vxp_list_options' type-id='1505d2df' id='d875eada'/>
    <typedef-decl name='vxp_list_source' type-id='de981f3e' id='f48d9a61'/>
    <typedef-decl name='vxp_named_array' type-id='fc359fed' id='58d818a2'/>
    <typedef-decl name='vxp_peak' type-id='3dc14721' id='a43958b4'/>
    <typedef-decl name='vxp_peaks' type-id='89434616' id='4d46c145'/>
    <qualified-type-def type-id='aeebe413' const='yes' id='fd496863'/>
    <pointer-type-def type-id='fd496863' size-in-bits='64' id='038f2aeb'/>
    <qualified-type-def type-id='d875eada' const='yes' id='9f91f2aa'/>
    <pointer-type-def type-id='9f91f2aa' size-in-bits='64' id='b2c0bf80'/>
    <qualified-type-def type-id='f48d9a61' const='yes' id='e93b7fd1'/>
    <pointer-type-def type-id='e93b7fd1' size-in-bits='64' id='23aa7821'/>
    <qualified-type-def type-id='58d818a2' const='yes' id='c1c59b92'/>
    <pointer-type-def type-id='c1c59b92' size-in-bits='64' id='c21422a8'/>
    <qualified-type-def type-id='a43958b4' const='yes' id='531115a4'/>
    <pointer-type-def type-id='531115a4' size-in-bits='64' id='51e4ee8a'/>
    <qualified-type-def type-id='4d46c145' const='yes' id='9ae56175'/>
    <pointer-type-def type-id='9ae56175' size-in-bits='64' id='3618488d'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <pointer-type-def type-id='276e3672' size-in-bits='64' id='e939e9e5'/>
    <pointer-type-def type-id='aeebe413' size-in-bits='64' id='69d73dfc'/>
    <pointer-type-def type-id='69d73dfc' size-in-bits='64' id='73d657e2'/>
    <class-decl name='vxp_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='78501255'/>
    <class-decl name='vxp_peaks' is-struct='yes' visibility='default' is-declaration-only='yes' id='89434616'/>
    <class-decl name='vxp_list' is-struct='yes' visibility='default' is-declaration-only='yes' id='bb853226'/>
    <function-decl name='vxp_list_source_of' mangled-name='vxp_list_source_of' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_source_of@@VOXPEAK_IO_1.1'>
      <parameter type-id='59aa05cd'/>
      <return type-id='f48d9a61'/>
    </function-decl>
    <function-decl name='vxp_list_destroy' mangled-name='vxp_list_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_destroy@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_list_create' mangled-name='vxp_list_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_create@@VOXPEAK_IO_1.1'>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='b2c0bf80'/>
      <parameter type-id='73d657e2'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_begin' mangled-name='vxp_list_begin' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_begin@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <parameter type-id='23aa7821'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_warning' mangled-name='vxp_list_warning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_warning@@VOXPEAK_IO_1.1'>
      <parameter type-id='038f2aeb'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_list_add_rows' mangled-name='vxp_list_add_rows' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_add_rows@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='51e4ee8a'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='c21422a8'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_add' mangled-name='vxp_list_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_add@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_add_counts' mangled-name='vxp_list_add_counts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_add_counts@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='9d245213'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_drop' mangled-name='vxp_list_drop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_drop@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <parameter type-id='9da381c4'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_flush' mangled-name='vxp_list_flush' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_flush@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_finish' mangled-name='vxp_list_finish' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_finish@@VOXPEAK_IO_1.1'>
      <parameter type-id='69d73dfc'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_list_column' mangled-name='vxp_list_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_list_column@@VOXPEAK_IO_1.1'>
      <parameter type-id='23aa7821'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='51e4ee8a'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='7408d286'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
