// The rarer forms of what flang 22 parses in C++.
!pair = !fir.type<pair{index:i32,to:!fir.array<2xf32>}>
!sized = !fir.type<sized(n:i32){c:!fir.char<1,?>}>
fir.global common @block(dense<0> : vector<8xi8>) {alignment = 4 : i64} : !fir.array<8xi8>
fir.global linkonce_odr @text constant target : !fir.char<1,2> {
  %0 = fir.string_lit "ab"(2) : !fir.char<1>
  fir.has_value %0 : !fir.char<1,2>
}
fir.global @wide : !fir.char<2,2> {
  %0 = fir.string_lit [1, 2](2) : !fir.char<2,2>
  fir.has_value %0 : !fir.char<2,2>
}
fir.type_info @pair noinit nofinal : !pair dispatch_table {
  fir.dt_entry "quoted", @method
  fir.dt_entry bare, @method
}
fir.local {type = local_init} @copy : i32 copy {
^bb0(%from: !fir.ref<i32>, %into: !fir.ref<i32>):
  fir.yield(%into : !fir.ref<i32>)
}
fir.declare_reduction @sum : i32 init {
^bb0(%a: i32):
  fir.yield(%a : i32)
} combiner {
^bb0(%a: i32, %b: i32):
  fir.yield(%a : i32)
}
func.func private @method(!fir.class<!pair>)
func.func @values(%i: index, %n: i32, %z: complex<f32>, %r: !fir.ref<!pair>, %f: (i32) -> i32, %o: !fir.class<!pair>, %b: !fir.box<!fir.array<?xf32>>) {
  %0 = fir.alloca !fir.array<?x!fir.char<1,?>>(%n : i32), %i {pinned}
  %1 = fir.allocmem !fir.array<?x?xf32>, %i, %i
  %2 = fir.cmpc "oeq", %z, %z : complex<f32>
  %3 = fir.coordinate_of %r, to, %i : (!fir.ref<!pair>, index) -> !fir.ref<f32>
  %4 = fir.coordinate_of %r, index : (!fir.ref<!pair>) -> !fir.ref<i32>
  %5 = fir.field_index c, !sized(%n : i32)
  %6 = fir.len_param_index n, !sized
  %7 = fir.call %f(%n) proc_attrs<pure, elemental> fastmath<contract> : (i32 {llvm.signext}) -> (i32 {llvm.signext})
  %8 = fir.type_desc !pair
  %9 = fir.undefined !fir.array<2x2xi32>
  %10 = fir.insert_on_range %9, %n from (0, 0) to (1, 1) : (!fir.array<2x2xi32>, i32) -> !fir.array<2x2xi32>
  %11 = fir.pack_array %b stack whole no_copy constraints {max_size = 8 : ui64, min_stride = 2 : ui64} heuristics <loop_only> : (!fir.box<!fir.array<?xf32>>) -> !fir.box<!fir.array<?xf32>>
  %shape = fir.shape %i : (index) -> !fir.shape<1>
  %12 = hlfir.designate %r{"to"} <%shape> (%i:%i:%i) shape %shape : (!fir.ref<!pair>, !fir.shape<1>, index, index, index, !fir.shape<1>) -> !fir.box<!fir.array<?xf32>>
  fir.prefetch %4 {read, data, localityHint = 3 : i32} : !fir.ref<i32>
  fir.dispatch "bare"(%o : !fir.class<!pair>) (%o : !fir.class<!pair>) {pass_arg_pos = 0 : i32}
  fir.select %n : i32 [1, ^case(%n : i32), unit, ^type]
^case(%a: i32):
  fir.select_case %a : i32 [#fir.point, %n, ^type, #fir.interval, %n, %n, ^case(%n : i32), #fir.upper, %n, ^end, unit, ^end]
^type:
  fir.select_type %o : !fir.class<!pair> [#fir.type_is<!pair>, ^rank, #fir.class_is<!pair>, ^end, unit, ^end]
^rank:
  fir.select_rank %n : i32 [0, ^end, unit, ^end]
^end:
  return
}
func.func @loops(%i: index, %n: i32, %c: i1, %x: !fir.ref<i32>, %a: !fir.ref<!fir.array<2xi32>>, %mask: !fir.ref<!fir.array<2x!fir.logical<4>>>) {
  %0 = fir.do_loop %j = %i to %i step %i reduce(#fir.reduce_attr<add> -> %x : !fir.ref<i32>) -> index {
    fir.result %j : index
  }
  %1 = fir.iterate_while (%j = %i to %i step %i) and (%ok = %c) {
    fir.result %ok : i1
  }
  %2:2 = fir.iterate_while (%j = %i to %i step %i) and (%ok = %c) -> (index, i1) {
    fir.result %j, %ok : index, i1
  }
  %3:2 = fir.iterate_while (%j = %i to %i step %i) and (%ok = %c) iter_args(%sum = %n) -> (i32) {
    fir.result %ok, %sum : i1, i32
  }
  %4:3 = fir.iterate_while (%j = %i to %i step %i) and (%ok = %3#0) iter_args(%sum = %3#1) -> (index, i1, i32) attributes {test.a} {
    fir.result %j, %ok, %sum : index, i1, i32
  }
  fir.if %4#1 weights([1, 2]) {
  } else {
  } {test.a}
  fir.do_concurrent {
    fir.do_concurrent.loop (%j) = (%i) to (%i) step (%i) local(@copy %x -> %own : !fir.ref<i32>) reduce(@sum #fir.reduce_attr<add> %x -> %part : !fir.ref<i32>) {
    }
  }
  hlfir.forall lb {
    hlfir.yield %i : index
  } ub {
    hlfir.yield %i : index
  } (%j: index) {
    hlfir.where {
      hlfir.yield %mask : !fir.ref<!fir.array<2x!fir.logical<4>>> cleanup {
        fir.store %n to %x : !fir.ref<i32>
      }
    } do {
      hlfir.region_assign {
        hlfir.yield %n : i32
      } to {
        hlfir.yield %a : !fir.ref<!fir.array<2xi32>>
      } user_defined_assign (%from: i32) to (%into: !fir.ref<i32>) {
        fir.store %from to %into : !fir.ref<i32>
      }
      hlfir.elsewhere do {
      }
    }
  }
  return
}
