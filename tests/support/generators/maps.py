"""Maps of all kinds, to compare what we and LLVM make of them."""

MODULE = """module attributes {omp.target_triples = ["x86_64-unknown-linux-gnu"], omp.is_target_device = false,
  dlti.dl_spec = #dlti.dl_spec<i8 = dense<8> : vector<2xi64>, i16 = dense<16> : vector<2xi64>,
    i32 = dense<32> : vector<2xi64>, i64 = dense<64> : vector<2xi64>>} {
"""
INNER = "!llvm.struct<(i32, i16, ptr)>"
RECORD = f"!llvm.struct<(i64, array<4 x array<5 x f32>>, ptr, {INNER}, i16, ptr, array<3 x {INNER}>)>"
# The position, the type, whether it is behind a pointer, and how many bounds it may have.
FIELDS = [
    ("0", "i64", False, 0),
    ("1", "!llvm.array<4 x array<5 x f32>>", False, 2),
    ("2", "f64", True, 3),
    ("3", INNER, False, 0),
    ("3, 1", "i16", False, 0),
    ("3, 2", "i32", True, 1),
    ("4", "i16", False, 0),
    ("5", "!llvm.array<6 x i16>", True, 1),
    ("6", f"!llvm.array<3 x {INNER}>", False, 1),
]
MAP_TYPES = ["to", "from", "tofrom", "tofrom", "always, to", "close, tofrom", "present, from", "implicit, tofrom"]
_INNER_MAPPER = f"""omp.declare_mapper @inner : {INNER} {{
^entry(%v: !llvm.ptr):
  %map = omp.map.info var_ptr(%v : !llvm.ptr, i32) map_clauses(always, tofrom) capture(ByRef) -> !llvm.ptr
  omp.declare_mapper.info map_entries(%map : !llvm.ptr)
}}
"""
MAPPERS = _INNER_MAPPER + _INNER_MAPPER.replace("@inner", "@whole").replace(INNER, RECORD)


def random_maps(choose, release):
    """Lines that map some fields of the record at `%v`, and the maps to list.

    The fields are alone or members, whole or sections, and have a mapper or none.
    """
    map_types = MAP_TYPES + ["storage", "delete", "ompx_hold, to", "attach", "ref_ptr, to"] * (release >= 22)
    lines = [f"%n{number} = llvm.mlir.constant({number} : i64) : i64" for number in range(4)]
    lines += ["%loaded = llvm.load %v : !llvm.ptr -> i64", "%n4 = llvm.add %loaded, %n2 : i64"]

    def map_info(name, address, type_, more):
        clauses = f"map_clauses({choose.choice(map_types)}) capture(ByRef)"
        return f"{name} = omp.map.info var_ptr({address} : !llvm.ptr, {type_}) {clauses} {more}"

    fields = choose.sample(FIELDS, choose.randint(1, 4))
    # Of two members inside a third, LLVM 22 takes one for a neighbour, and finds a gap of negative size.
    if sum(field[0].startswith("3") for field in fields) == 3:
        fields.remove(FIELDS[4])
    # Beside a member at position 0, it overlooks a deeper one when it looks for gaps.
    if FIELDS[0] in fields and FIELDS[3] not in fields:
        fields = [field for field in fields if "," not in field[0]]
    for index, (position, type_, is_pointer, rank) in enumerate(fields):
        lines.append(f"%field{index} = llvm.getelementptr %v[0, {position}] : (!llvm.ptr) -> !llvm.ptr, {RECORD}")
        bounds = [f"%bounds{index}_{dimension}" for dimension in range(choose.randint(0, rank))]
        for name in bounds:
            lower_, upper, extent = choose.randrange(3), choose.randint(2, 4), choose.randint(2, 4)
            if upper == 3 and type_.startswith("!llvm.array<3 "):
                upper = 4  # which is no constant, since the pass refuses one that is past the end
            # LLVM 21 finds the start of a section with the extents of the wrong dimensions.
            extent = extent if release >= 22 else 3
            limits = f"lower_bound(%n{lower_} : i64) upper_bound(%n{upper} : i64) extent(%n{extent} : i64)"
            lines.append(f"{name} = omp.map.bounds {limits}")
        more = f"var_ptr_ptr(%field{index} : !llvm.ptr) " * is_pointer
        more += "mapper(@inner) " * (INNER in type_ and choose.random() < 0.7 and release > 20)
        more += f"bounds({', '.join(bounds)})" * bool(bounds)
        lines.append(map_info(f"%map{index}", f"%field{index}", type_, f"{more} -> !llvm.ptr"))
    maps = [f"%map{index}" for index in range(len(fields))]
    if choose.random() < 0.8:
        positions = ", ".join(f"[{field[0]}]" for field in fields)
        more = f"members({', '.join(maps)} : {positions} : {', '.join(['!llvm.ptr'] * len(maps))}) -> !llvm.ptr"
        # LLVM measures a partial record from member to member, which says nothing if one lies behind a pointer.
        is_partial = choose.random() < 0.7 and (len(fields) == 1 or not any(field[2] for field in fields))
        more = "mapper(@whole) " * (not is_partial and choose.random() < 0.2 and release > 20) + more
        lines.append(map_info("%record", "%v", RECORD, more + " {partial_map = true}" * is_partial))
        maps.insert(choose.randint(0, len(maps)), "%record")
    if choose.random() < 0.4:
        lines.append(map_info("%first", "%v", "i64", "-> !llvm.ptr"))
        maps.insert(0, "%first")
    return lines, maps
