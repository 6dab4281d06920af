<abi-corpus version='2.1' soname='libvoxpeak.so.1'>
  <elf-function-symbols>
    <elf-symbol name='vxp_apply_filter' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_1d' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_2d' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_3d' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_abs' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_add' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_allocate' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_clamp' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_convert' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_copy' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_copy_tile' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_extract' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_fill' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_iota' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_maximum' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_minimum' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_multiply' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_nd' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_release' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_sample' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_scale' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_array_subtract' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_blocks_collect' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_blocks_is_settled' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_blocks_measure' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_blocks_merge' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_blocks_plan' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_blocks_select' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_bytes_release' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_create' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_describe' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_destroy' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_error' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_memory_limit' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_set_cancel' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_set_memory_limit' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_set_stream' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_set_threads' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_threads' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_context_trim' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_find_peaks' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_find_peaks_into' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_find_peaks_streamed' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_fit' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_local_max3' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peak_schema' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_are_selectable' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_backend' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_blank' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_candidates' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_column_name' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_column_type' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_columns' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_count' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_count_by_label' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_create' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_destroy' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_dropped' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_export' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_export_column' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_export_named' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_highest_noise' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_items' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_labels' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_lowest_noise' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_median' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_noise' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_read' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_peaks_threshold' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_records_allocate' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_records_copy' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_records_field' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_records_of' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_records_release' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_select_peaks' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_sweep_levels' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_texture_create' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_texture_destroy' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_texture_extract' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_texture_sample' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_texture_view_of' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_top_peaks' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_top_peaks_workspace' version='VOXPEAK_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_type_name' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_type_size' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
    <elf-symbol name='vxp_version' version='VOXPEAK_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes'/>
  </elf-function-symbols>
  <abi-instr address-size='64' path='public_steps.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d'/>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08'/>
    <enum-decl name='vxp_background' id='97ffaeb3'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_BACKGROUND_PLANE' value='0'/>
      <enumerator name='VXP_BACKGROUND_FLAT' value='1'/>
    </enum-decl>
    <enum-decl name='vxp_blank' id='2c841e23'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_BLANK_AUTO' value='0'/>
      <enumerator name='VXP_BLANK_NONE' value='1'/>
      <enumerator name='VXP_BLANK_VALUE' value='2'/>
    </enum-decl>
    <enum-decl name='vxp_filter' id='bd045299'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_FILTER_NONE' value='0'/>
      <enumerator name='VXP_FILTER_GAUSSIAN' value='1'/>
      <enumerator name='VXP_FILTER_DOG' value='2'/>
      <enumerator name='VXP_FILTER_LOG' value='3'/>
    </enum-decl>
    <enum-decl name='vxp_memory' id='896d5cb8'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_MEMORY_HOST' value='0'/>
      <enumerator name='VXP_MEMORY_PINNED' value='1'/>
      <enumerator name='VXP_MEMORY_DEVICE' value='2'/>
    </enum-decl>
    <enum-decl name='vxp_noise' id='56c3ccab'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_NOISE_AUTO' value='0'/>
      <enumerator name='VXP_NOISE_LOCAL' value='1'/>
      <enumerator name='VXP_NOISE_PIXEL' value='2'/>
      <enumerator name='VXP_NOISE_GLOBAL' value='3'/>
    </enum-decl>
    <enum-decl name='vxp_order' id='22dc3011'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_ORDER_VALUE' value='0'/>
      <enumerator name='VXP_ORDER_INDEX' value='1'/>
    </enum-decl>
    <enum-decl name='vxp_refine' id='ee6b439e'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_REFINE_NONE' value='0'/>
      <enumerator name='VXP_REFINE_PARABOLA' value='1'/>
      <enumerator name='VXP_REFINE_CENTROID' value='2'/>
      <enumerator name='VXP_REFINE_GAUSSIAN' value='3'/>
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
    <enum-decl name='vxp_ties' id='7160904c'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_TIES_LAST' value='0'/>
      <enumerator name='VXP_TIES_ALL' value='1'/>
      <enumerator name='VXP_TIES_NONE' value='2'/>
      <enumerator name='VXP_TIES_CENTER' value='3'/>
      <enumerator name='VXP_TIES_MERGE' value='4'/>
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
    <type-decl name='int' size-in-bits='32' id='95e97e5e'/>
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
    <class-decl name='vxp_block' size-in-bits='3392' is-struct='yes' visibility='default' id='088dfd6f'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='voxels' type-id='d367ede0' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='mask' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='origin' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='core_origin' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='core_shape' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3136'>
        <var-decl name='maps' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='3200'>
        <var-decl name='reserved' type-id='c5bff621' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_block_plan' size-in-bits='832' is-struct='yes' visibility='default' id='457cfa63'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='halo' type-id='e9d3a943' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='rounds' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='reserved' type-id='85c64d26' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_bytes' size-in-bits='128' is-struct='yes' visibility='default' id='959816e9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='size' type-id='b59d7dce' visibility='default'/>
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
    <class-decl name='vxp_find_options' size-in-bits='2752' is-struct='yes' visibility='default' id='44b8e3d8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='batch' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='filter' type-id='c93303b5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sigma' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='spacing' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='mask' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='minima' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='608'>
        <var-decl name='ties' type-id='ed793668' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='threshold' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='relative' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='snr' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='radius' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='footprint' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='border' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1280'>
        <var-decl name='min_distance' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1344'>
        <var-decl name='norm' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1408'>
        <var-decl name='top' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1472'>
        <var-decl name='refine' type-id='0a33a96a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1504'>
        <var-decl name='order' type-id='f0e2bcad' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1536'>
        <var-decl name='threshold_remainder' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1600'>
        <var-decl name='width' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1792'>
        <var-decl name='fixed_width' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1824'>
        <var-decl name='background' type-id='aa7d17d7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1856'>
        <var-decl name='gain' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1920'>
        <var-decl name='offset' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='1984'>
        <var-decl name='read_noise' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2048'>
        <var-decl name='threshold_map' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2112'>
        <var-decl name='labels' type-id='a597042e' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2176'>
        <var-decl name='top_per_label' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2240'>
        <var-decl name='samples' type-id='c21422a8' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2304'>
        <var-decl name='sample_count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2368'>
        <var-decl name='noise' type-id='40f808e7' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2400'>
        <var-decl name='blank' type-id='87087c97' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2432'>
        <var-decl name='blank_value' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2496'>
        <var-decl name='prominence' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2560'>
        <var-decl name='max_sigma' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2624'>
        <var-decl name='scales_per_octave' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='2688'>
        <var-decl name='overlap' type-id='a0eb0f08' visibility='default'/>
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
    <class-decl name='vxp_named_array' size-in-bits='128' is-struct='yes' visibility='default' id='fc359fed'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='array' type-id='a597042e' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='__int32_t' type-id='95e97e5e' id='33f57a65'/>
    <typedef-decl name='__int64_t' type-id='95e97e5f' id='0c9942d2'/>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f'/>
    <typedef-decl name='int32_t' type-id='33f57a65' id='3ff5601b'/>
    <typedef-decl name='int64_t' type-id='0c9942d2' id='9da381c4'/>
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce'/>
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d'/>
    <typedef-decl name='vxp_array' type-id='de47f96b' id='d367ede0'/>
    <typedef-decl name='vxp_background' type-id='97ffaeb3' id='aa7d17d7'/>
    <typedef-decl name='vxp_blank' type-id='2c841e23' id='87087c97'/>
    <typedef-decl name='vxp_block' type-id='088dfd6f' id='152466e4'/>
    <typedef-decl name='vxp_block_plan' type-id='457cfa63' id='606ba50e'/>
    <typedef-decl name='vxp_bytes' type-id='959816e9' id='f49bc07e'/>
    <typedef-decl name='vxp_context' type-id='78501255' id='276e3672'/>
    <typedef-decl name='vxp_double3' type-id='13bcd94c' id='1f7403ff'/>
    <typedef-decl name='vxp_filter' type-id='bd045299' id='c93303b5'/>
    <typedef-decl name='vxp_find_options' type-id='44b8e3d8' id='4f635ef5'/>
    <typedef-decl name='vxp_int3' type-id='0b39b160' id='f556f075'/>
    <typedef-decl name='vxp_memory' type-id='896d5cb8' id='37481904'/>
    <typedef-decl name='vxp_named_array' type-id='fc359fed' id='58d818a2'/>
    <typedef-decl name='vxp_noise' type-id='56c3ccab' id='40f808e7'/>
    <typedef-decl name='vxp_order' type-id='22dc3011' id='f0e2bcad'/>
    <typedef-decl name='vxp_peaks' type-id='89434616' id='4d46c145'/>
    <typedef-decl name='vxp_refine' type-id='ee6b439e' id='0a33a96a'/>
    <typedef-decl name='vxp_status' type-id='059b2929' id='652aba7d'/>
    <typedef-decl name='vxp_ties' type-id='7160904c' id='ed793668'/>
    <typedef-decl name='vxp_type' type-id='bdff1007' id='9d245213'/>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='192' id='c5bff621'>
      <subrange length='3' type-id='f0981eeb' id='56f209d2'/>
    </array-type-def>
    <array-type-def dimensions='1' type-id='9c313c2d' size-in-bits='256' id='85c64d26'>
      <subrange length='4' type-id='f0981eeb' id='16fe7105'/>
    </array-type-def>
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee'/>
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb'/>
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938'/>
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756'/>
    <qualified-type-def type-id='d367ede0' const='yes' id='7193bff0'/>
    <pointer-type-def type-id='7193bff0' size-in-bits='64' id='a597042e'/>
    <qualified-type-def type-id='152466e4' const='yes' id='c3bb12d4'/>
    <pointer-type-def type-id='c3bb12d4' size-in-bits='64' id='1d7ee5da'/>
    <qualified-type-def type-id='f49bc07e' const='yes' id='6902ea8e'/>
    <pointer-type-def type-id='6902ea8e' size-in-bits='64' id='f397602c'/>
    <qualified-type-def type-id='4f635ef5' const='yes' id='e9635845'/>
    <pointer-type-def type-id='e9635845' size-in-bits='64' id='d66436bd'/>
    <qualified-type-def type-id='58d818a2' const='yes' id='c1c59b92'/>
    <pointer-type-def type-id='c1c59b92' size-in-bits='64' id='c21422a8'/>
    <pointer-type-def type-id='3ff5601b' size-in-bits='64' id='4aafb922'/>
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f'/>
    <pointer-type-def type-id='606ba50e' size-in-bits='64' id='8568b6e3'/>
    <pointer-type-def type-id='f49bc07e' size-in-bits='64' id='6f4d3211'/>
    <pointer-type-def type-id='276e3672' size-in-bits='64' id='e939e9e5'/>
    <pointer-type-def type-id='4d46c145' size-in-bits='64' id='dd4f46ec'/>
    <pointer-type-def type-id='dd4f46ec' size-in-bits='64' id='29cc69b2'/>
    <type-decl name='void' id='48b5725f'/>
    <function-decl name='vxp_bytes_release' mangled-name='vxp_bytes_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_bytes_release@@VOXPEAK_1.0'>
      <parameter type-id='6f4d3211'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_blocks_plan' mangled-name='vxp_blocks_plan' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_blocks_plan@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='8568b6e3'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_blocks_measure' mangled-name='vxp_blocks_measure' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_blocks_measure@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='f397602c'/>
      <parameter type-id='1d7ee5da'/>
      <parameter type-id='6f4d3211'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_blocks_is_settled' mangled-name='vxp_blocks_is_settled' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_blocks_is_settled@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='f397602c'/>
      <parameter type-id='4aafb922'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_blocks_collect' mangled-name='vxp_blocks_collect' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_blocks_collect@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='f397602c'/>
      <parameter type-id='1d7ee5da'/>
      <parameter type-id='6f4d3211'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_blocks_merge' mangled-name='vxp_blocks_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_blocks_merge@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='f397602c'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='6f4d3211'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_blocks_select' mangled-name='vxp_blocks_select' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_blocks_select@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='f397602c'/>
      <parameter type-id='29cc69b2'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <class-decl name='vxp_context' is-struct='yes' visibility='default' is-declaration-only='yes' id='78501255'/>
    <class-decl name='vxp_peaks' is-struct='yes' visibility='default' is-declaration-only='yes' id='89434616'/>
  </abi-instr>
  <abi-instr address-size='64' path='dense.c' language='LANG_C11'>
    <function-decl name='vxp_local_max3' mangled-name='vxp_local_max3' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_local_max3@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='f556f075'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='filter.c' language='LANG_C11'>
    <class-decl name='vxp_filter_options' size-in-bits='512' is-struct='yes' visibility='default' id='f3a153f9'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='filter' type-id='c93303b5' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='batch' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='sigma' type-id='1f7403ff' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='spacing' type-id='1f7403ff' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='vxp_filter_options' type-id='f3a153f9' id='e7582910'/>
    <qualified-type-def type-id='e7582910' const='yes' id='9771e060'/>
    <pointer-type-def type-id='9771e060' size-in-bits='64' id='b244147e'/>
    <function-decl name='vxp_apply_filter' mangled-name='vxp_apply_filter' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_apply_filter@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='b244147e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='find.c' language='LANG_C11'>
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
    <typedef-decl name='vxp_progress_function' type-id='662663be' id='60aee415'/>
    <typedef-decl name='vxp_read_function' type-id='97d6aafd' id='a09b6628'/>
    <typedef-decl name='vxp_read_map_function' type-id='56fadbf6' id='4f0d304b'/>
    <typedef-decl name='vxp_reader' type-id='e3794165' id='3fd66cd4'/>
    <qualified-type-def type-id='9da381c4' const='yes' id='f07b7694'/>
    <pointer-type-def type-id='f07b7694' size-in-bits='64' id='505bed1a'/>
    <qualified-type-def type-id='3fd66cd4' const='yes' id='81324da4'/>
    <pointer-type-def type-id='81324da4' size-in-bits='64' id='f030168a'/>
    <pointer-type-def type-id='60aee415' size-in-bits='64' id='4705c750'/>
    <pointer-type-def type-id='a09b6628' size-in-bits='64' id='3bfa833f'/>
    <pointer-type-def type-id='4f0d304b' size-in-bits='64' id='5b864336'/>
    <function-decl name='vxp_find_peaks_into' mangled-name='vxp_find_peaks_into' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_find_peaks_into@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='dd4f46ec'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_find_peaks' mangled-name='vxp_find_peaks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_find_peaks@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='29cc69b2'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_find_peaks_streamed' mangled-name='vxp_find_peaks_streamed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_find_peaks_streamed@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='f030168a'/>
      <parameter type-id='29cc69b2'/>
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
  <abi-instr address-size='64' path='fit.c' language='LANG_C11'>
    <function-decl name='vxp_fit' mangled-name='vxp_fit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_fit@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='29cc69b2'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='context.c' language='LANG_C11'>
    <typedef-decl name='vxp_cancel_function' type-id='9efbfb11' id='307477ea'/>
    <qualified-type-def type-id='276e3672' const='yes' id='ea90af42'/>
    <pointer-type-def type-id='ea90af42' size-in-bits='64' id='a9c420b8'/>
    <pointer-type-def type-id='307477ea' size-in-bits='64' id='74126871'/>
    <pointer-type-def type-id='e939e9e5' size-in-bits='64' id='f52b10dd'/>
    <function-decl name='vxp_version' mangled-name='vxp_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_version@@VOXPEAK_1.0'>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_context_create' mangled-name='vxp_context_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_create@@VOXPEAK_1.0'>
      <parameter type-id='80f4b756'/>
      <parameter type-id='f52b10dd'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_context_destroy' mangled-name='vxp_context_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_destroy@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_context_trim' mangled-name='vxp_context_trim' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_trim@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_context_error' mangled-name='vxp_context_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_error@@VOXPEAK_1.0'>
      <parameter type-id='a9c420b8'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_context_describe' mangled-name='vxp_context_describe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_describe@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_context_set_threads' mangled-name='vxp_context_set_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_set_threads@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_context_threads' mangled-name='vxp_context_threads' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_threads@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='vxp_context_set_memory_limit' mangled-name='vxp_context_set_memory_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_set_memory_limit@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='9da381c4'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_context_memory_limit' mangled-name='vxp_context_memory_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_memory_limit@@VOXPEAK_1.0'>
      <parameter type-id='a9c420b8'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='vxp_context_set_cancel' mangled-name='vxp_context_set_cancel' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_set_cancel@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='74126871'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_context_set_stream' mangled-name='vxp_context_set_stream' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_context_set_stream@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='eaa32e2f'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f'/>
      <return type-id='95e97e5e'/>
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='view.c' language='LANG_C11'>
    <function-decl name='vxp_type_size' mangled-name='vxp_type_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_type_size@@VOXPEAK_1.0'>
      <parameter type-id='9d245213'/>
      <return type-id='b59d7dce'/>
    </function-decl>
    <function-decl name='vxp_type_name' mangled-name='vxp_type_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_type_name@@VOXPEAK_1.0'>
      <parameter type-id='9d245213'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_array_nd' mangled-name='vxp_array_nd' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_nd@@VOXPEAK_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9d245213'/>
      <parameter type-id='95e97e5e'/>
      <parameter type-id='505bed1a'/>
      <return type-id='d367ede0'/>
    </function-decl>
    <function-decl name='vxp_array_1d' mangled-name='vxp_array_1d' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_1d@@VOXPEAK_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9d245213'/>
      <parameter type-id='9da381c4'/>
      <return type-id='d367ede0'/>
    </function-decl>
    <function-decl name='vxp_array_2d' mangled-name='vxp_array_2d' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_2d@@VOXPEAK_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9d245213'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <return type-id='d367ede0'/>
    </function-decl>
    <function-decl name='vxp_array_3d' mangled-name='vxp_array_3d' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_3d@@VOXPEAK_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='9d245213'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <return type-id='d367ede0'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='sweep.c' language='LANG_C11'>
    <qualified-type-def type-id='4d46c145' const='yes' id='9ae56175'/>
    <pointer-type-def type-id='9ae56175' size-in-bits='64' id='3618488d'/>
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286'/>
    <function-decl name='vxp_peaks_are_selectable' mangled-name='vxp_peaks_are_selectable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_are_selectable@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='vxp_select_peaks' mangled-name='vxp_select_peaks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_select_peaks@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='d66436bd'/>
      <parameter type-id='29cc69b2'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_sweep_levels' mangled-name='vxp_sweep_levels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_sweep_levels@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='7408d286'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='counts.c' language='LANG_C11'>
    <class-decl name='vxp_label_count' size-in-bits='192' is-struct='yes' visibility='default' id='63229a5c'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='item' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='label' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='9da381c4' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='vxp_label_count' type-id='63229a5c' id='e57def6b'/>
    <pointer-type-def type-id='e57def6b' size-in-bits='64' id='09338f9a'/>
    <function-decl name='vxp_peaks_labels' mangled-name='vxp_peaks_labels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_labels@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='vxp_peaks_count_by_label' mangled-name='vxp_peaks_count_by_label' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_count_by_label@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='09338f9a'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='export.c' language='LANG_C11'>
    <enum-decl name='vxp_column' id='fbcdae6d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_COLUMN_ITEM' value='0'/>
      <enumerator name='VXP_COLUMN_INDEX' value='1'/>
      <enumerator name='VXP_COLUMN_VOXEL' value='2'/>
      <enumerator name='VXP_COLUMN_POSITION' value='3'/>
      <enumerator name='VXP_COLUMN_VALUE' value='4'/>
    </enum-decl>
    <enum-decl name='vxp_layout' id='9bce63c5'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_LAYOUT_AOS' value='0'/>
      <enumerator name='VXP_LAYOUT_SOA' value='1'/>
      <enumerator name='VXP_LAYOUT_GROUPS' value='2'/>
    </enum-decl>
    <class-decl name='vxp_field' size-in-bits='192' is-struct='yes' visibility='default' id='58999b1e'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='name' type-id='80f4b756' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='type' type-id='9d245213' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='96'>
        <var-decl name='offset' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='size' type-id='3ff5601b' visibility='default'/>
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
    <class-decl name='vxp_records' size-in-bits='640' is-struct='yes' visibility='default' id='7e1fcc44'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='data' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='schema' type-id='166361f2' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='count' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='layout' type-id='2f720881' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='224'>
        <var-decl name='memory' type-id='37481904' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='owner' type-id='eaa32e2f' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='reserved' type-id='85c64d26' visibility='default'/>
      </data-member>
    </class-decl>
    <class-decl name='vxp_schema' size-in-bits='6208' is-struct='yes' visibility='default' id='b231bf55'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='fields' type-id='c2ef0cf5' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='vxp_column' type-id='fbcdae6d' id='e7031cf1'/>
    <typedef-decl name='vxp_field' type-id='58999b1e' id='0e59b795'/>
    <typedef-decl name='vxp_layout' type-id='9bce63c5' id='2f720881'/>
    <typedef-decl name='vxp_peak' type-id='3dc14721' id='a43958b4'/>
    <typedef-decl name='vxp_records' type-id='7e1fcc44' id='5fef373b'/>
    <typedef-decl name='vxp_schema' type-id='b231bf55' id='2034323c'/>
    <array-type-def dimensions='1' type-id='0e59b795' size-in-bits='6144' id='c2ef0cf5'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82'/>
    </array-type-def>
    <qualified-type-def type-id='5fef373b' const='yes' id='f863b34b'/>
    <pointer-type-def type-id='f863b34b' size-in-bits='64' id='65f361b3'/>
    <qualified-type-def type-id='2034323c' const='yes' id='bda895ac'/>
    <pointer-type-def type-id='bda895ac' size-in-bits='64' id='166361f2'/>
    <pointer-type-def type-id='a43958b4' size-in-bits='64' id='4aa6e159'/>
    <function-decl name='vxp_peak_schema' mangled-name='vxp_peak_schema' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peak_schema@@VOXPEAK_1.0'>
      <return type-id='166361f2'/>
    </function-decl>
    <function-decl name='vxp_peaks_export' mangled-name='vxp_peaks_export' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_export@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='65f361b3'/>
      <parameter type-id='9da381c4'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_peaks_read' mangled-name='vxp_peaks_read' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_read@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='4aa6e159'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_peaks_export_column' mangled-name='vxp_peaks_export_column' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_export_column@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='e7031cf1'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_peaks_columns' mangled-name='vxp_peaks_columns' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_columns@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <return type-id='95e97e5e'/>
    </function-decl>
    <function-decl name='vxp_peaks_column_name' mangled-name='vxp_peaks_column_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_column_name@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='80f4b756'/>
    </function-decl>
    <function-decl name='vxp_peaks_column_type' mangled-name='vxp_peaks_column_type' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_column_type@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <parameter type-id='95e97e5e'/>
      <return type-id='9d245213'/>
    </function-decl>
    <function-decl name='vxp_peaks_export_named' mangled-name='vxp_peaks_export_named' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_export_named@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='peaks.c' language='LANG_C11'>
    <enum-decl name='vxp_step' id='2562e26d'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_STEP_PLATEAU' value='0'/>
      <enumerator name='VXP_STEP_BORDER' value='1'/>
      <enumerator name='VXP_STEP_DISTANCE' value='2'/>
      <enumerator name='VXP_STEP_TOP' value='3'/>
      <enumerator name='VXP_STEP_LABELS' value='4'/>
      <enumerator name='VXP_STEP_TOP_PER_LABEL' value='5'/>
      <enumerator name='VXP_STEP_PROMINENCE' value='6'/>
      <enumerator name='VXP_STEP_OVERLAP' value='7'/>
    </enum-decl>
    <typedef-decl name='vxp_step' type-id='2562e26d' id='20a1d769'/>
    <function-decl name='vxp_peaks_create' mangled-name='vxp_peaks_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_create@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='29cc69b2'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_peaks_destroy' mangled-name='vxp_peaks_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_destroy@@VOXPEAK_1.0'>
      <parameter type-id='dd4f46ec'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_peaks_count' mangled-name='vxp_peaks_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_count@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='vxp_peaks_items' mangled-name='vxp_peaks_items' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_items@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='vxp_peaks_threshold' mangled-name='vxp_peaks_threshold' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_threshold@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='vxp_peaks_median' mangled-name='vxp_peaks_median' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_median@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='vxp_peaks_noise' mangled-name='vxp_peaks_noise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_noise@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='vxp_peaks_lowest_noise' mangled-name='vxp_peaks_lowest_noise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_lowest_noise@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='vxp_peaks_highest_noise' mangled-name='vxp_peaks_highest_noise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_highest_noise@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='vxp_peaks_blank' mangled-name='vxp_peaks_blank' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_blank@@VOXPEAK_1.1'>
      <parameter type-id='3618488d'/>
      <parameter type-id='9da381c4'/>
      <return type-id='a0eb0f08'/>
    </function-decl>
    <function-decl name='vxp_peaks_dropped' mangled-name='vxp_peaks_dropped' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_dropped@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <parameter type-id='20a1d769'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='vxp_peaks_candidates' mangled-name='vxp_peaks_candidates' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_candidates@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <return type-id='9da381c4'/>
    </function-decl>
    <function-decl name='vxp_peaks_backend' mangled-name='vxp_peaks_backend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_peaks_backend@@VOXPEAK_1.0'>
      <parameter type-id='3618488d'/>
      <return type-id='80f4b756'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='array.c' language='LANG_C11'>
    <pointer-type-def type-id='d367ede0' size-in-bits='64' id='e2f993eb'/>
    <function-decl name='vxp_array_allocate' mangled-name='vxp_array_allocate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_allocate@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='37481904'/>
      <parameter type-id='e2f993eb'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_release' mangled-name='vxp_array_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_release@@VOXPEAK_1.0'>
      <parameter type-id='e2f993eb'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_array_copy' mangled-name='vxp_array_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_copy@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='operations.c' language='LANG_C11'>
    <type-decl name='float' size-in-bits='32' id='a6c45d85'/>
    <function-decl name='vxp_array_fill' mangled-name='vxp_array_fill' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_fill@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_iota' mangled-name='vxp_array_iota' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_iota@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_convert' mangled-name='vxp_array_convert' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_convert@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_abs' mangled-name='vxp_array_abs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_abs@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_scale' mangled-name='vxp_array_scale' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_scale@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_clamp' mangled-name='vxp_array_clamp' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_clamp@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a6c45d85'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_add' mangled-name='vxp_array_add' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_add@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_subtract' mangled-name='vxp_array_subtract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_subtract@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_multiply' mangled-name='vxp_array_multiply' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_multiply@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_minimum' mangled-name='vxp_array_minimum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_minimum@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_maximum' mangled-name='vxp_array_maximum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_maximum@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='records.c' language='LANG_C11'>
    <pointer-type-def type-id='5fef373b' size-in-bits='64' id='82287d82'/>
    <function-decl name='vxp_records_of' mangled-name='vxp_records_of' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_records_of@@VOXPEAK_1.0'>
      <parameter type-id='eaa32e2f'/>
      <parameter type-id='166361f2'/>
      <parameter type-id='2f720881'/>
      <parameter type-id='9da381c4'/>
      <return type-id='5fef373b'/>
    </function-decl>
    <function-decl name='vxp_records_allocate' mangled-name='vxp_records_allocate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_records_allocate@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='166361f2'/>
      <parameter type-id='2f720881'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='37481904'/>
      <parameter type-id='82287d82'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_records_release' mangled-name='vxp_records_release' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_records_release@@VOXPEAK_1.0'>
      <parameter type-id='82287d82'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_records_copy' mangled-name='vxp_records_copy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_records_copy@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='65f361b3'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='9da381c4'/>
      <parameter type-id='65f361b3'/>
      <parameter type-id='9da381c4'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_records_field' mangled-name='vxp_records_field' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_records_field@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='65f361b3'/>
      <parameter type-id='80f4b756'/>
      <parameter type-id='e2f993eb'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='sample.c' language='LANG_C11'>
    <enum-decl name='vxp_edge' id='90497a9a'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_EDGE_CONSTANT' value='0'/>
      <enumerator name='VXP_EDGE_CLAMP' value='1'/>
      <enumerator name='VXP_EDGE_MIRROR' value='2'/>
    </enum-decl>
    <enum-decl name='vxp_interpolation' id='71fa2a37'>
      <underlying-type type-id='9cac1fee'/>
      <enumerator name='VXP_NEAREST' value='0'/>
      <enumerator name='VXP_LINEAR' value='1'/>
    </enum-decl>
    <typedef-decl name='vxp_edge' type-id='90497a9a' id='91a7bf36'/>
    <typedef-decl name='vxp_interpolation' type-id='71fa2a37' id='0396543b'/>
    <typedef-decl name='vxp_texture' type-id='b47b531d' id='ec52339a'/>
    <qualified-type-def type-id='ec52339a' const='yes' id='9f742a6a'/>
    <pointer-type-def type-id='9f742a6a' size-in-bits='64' id='43de82c0'/>
    <function-decl name='vxp_array_sample' mangled-name='vxp_array_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_sample@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='91a7bf36'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='0396543b'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_extract' mangled-name='vxp_array_extract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_extract@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='91a7bf36'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='0396543b'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_texture_sample' mangled-name='vxp_texture_sample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_texture_sample@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='43de82c0'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='0396543b'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_texture_extract' mangled-name='vxp_texture_extract' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_texture_extract@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='43de82c0'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='0396543b'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_array_copy_tile' mangled-name='vxp_array_copy_tile' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_array_copy_tile@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='91a7bf36'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='f556f075'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <class-decl name='vxp_texture' is-struct='yes' visibility='default' is-declaration-only='yes' id='b47b531d'/>
  </abi-instr>
  <abi-instr address-size='64' path='texture.c' language='LANG_C11'>
    <class-decl name='vxp_texture_view' size-in-bits='448' is-struct='yes' visibility='default' id='b4205057'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='handle' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='outside' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='shape' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='axes' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='352'>
        <var-decl name='device' type-id='3ff5601b' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='type' type-id='9d245213' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='416'>
        <var-decl name='edge' type-id='91a7bf36' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='vxp_texture_view' type-id='b4205057' id='3039ca6a'/>
    <pointer-type-def type-id='ec52339a' size-in-bits='64' id='78b4896d'/>
    <pointer-type-def type-id='78b4896d' size-in-bits='64' id='4b341ac5'/>
    <function-decl name='vxp_texture_create' mangled-name='vxp_texture_create' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_texture_create@@VOXPEAK_1.0'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='91a7bf36'/>
      <parameter type-id='a0eb0f08'/>
      <parameter type-id='4b341ac5'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_texture_destroy' mangled-name='vxp_texture_destroy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_texture_destroy@@VOXPEAK_1.0'>
      <parameter type-id='78b4896d'/>
      <return type-id='48b5725f'/>
    </function-decl>
    <function-decl name='vxp_texture_view_of' mangled-name='vxp_texture_view_of' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_texture_view_of@@VOXPEAK_1.0'>
      <parameter type-id='43de82c0'/>
      <return type-id='3039ca6a'/>
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='top.c' language='LANG_C11'>
    <class-decl name='vxp_top_options' size-in-bits='640' is-struct='yes' visibility='default' id='bbbca3d8'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='size' type-id='9c313c2d' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='k' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='axes' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='across' type-id='9da381c4' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='radius' type-id='f556f075' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='refine' type-id='0a33a96a' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='threshold' type-id='a0eb0f08' visibility='default'/>
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='threshold_remainder' type-id='a0eb0f08' visibility='default'/>
      </data-member>
    </class-decl>
    <typedef-decl name='vxp_top_options' type-id='bbbca3d8' id='9444fd53'/>
    <qualified-type-def type-id='9444fd53' const='yes' id='f4839b83'/>
    <pointer-type-def type-id='f4839b83' size-in-bits='64' id='942e0b0b'/>
    <pointer-type-def type-id='9da381c4' size-in-bits='64' id='cb785ebf'/>
    <function-decl name='vxp_top_peaks_workspace' mangled-name='vxp_top_peaks_workspace' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_top_peaks_workspace@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='942e0b0b'/>
      <parameter type-id='cb785ebf'/>
      <return type-id='652aba7d'/>
    </function-decl>
    <function-decl name='vxp_top_peaks' mangled-name='vxp_top_peaks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='vxp_top_peaks@@VOXPEAK_1.1'>
      <parameter type-id='e939e9e5'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='942e0b0b'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <parameter type-id='a597042e'/>
      <return type-id='652aba7d'/>
    </function-decl>
  </abi-instr>
</abi-corpus>
