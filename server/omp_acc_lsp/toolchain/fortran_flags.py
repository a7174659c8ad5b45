"""The flags of flang and bbc that a `RUN` line may use. Each table is a regular expression for a whole word.

None of them loads code, starts another program or names a file, except `FILE_FLAGS`, whose files are checked.
"""

# Values have no slash, so they cannot name a file outside the scratch folder.
_VALUE = r"[\w+,.:=-]*"
_FEATURES = (
    r"openmp(?:-simd|-force-usm|-target-debug|-assume-[a-z-]+)?|openacc|cuda|coarray|(?:fixed|free)-form|backslash"
    r"|implicit-none(?:-ext)?|logical-abbreviations|xor-operator|alternative-parameter-statement|large-sizes|unsigned"
    r"|default-(?:integer|real|double)-[48]|automatic|save-main-program|init-global-zero|underscoring|realloc-lhs"
    r"|stack-arrays|(?:stack-)?repack-arrays|wrapv|fast-math|approx-func|reciprocal-math|signed-zeros"
    r"|honor-(?:nans|infinities)|associative-math|unroll-loops|version-loops-for-stride|loop-interchange"
    r"|d-lines-as-(?:code|comments)|color-diagnostics|reformat|syntax-only|pic|PIC|pie|PIE|vectorize|slp-vectorize"
)
_SETTINGS = (
    r"openmp-(?:version|target-debug)|do-concurrent-to-openmp|fp-contract|fixed-line-length|convert"
    r"|complex-arithmetic|repack-arrays-contiguity|input-charset"
)
_LANGUAGE = rf"f(?:no-)?(?:{_FEATURES})|f(?:{_SETTINGS})={_VALUE}|pedantic|Werror"
# The driver would start further programs for these.
_OFFLOADING = rf"fopenmp-is-(?:target-device|gpu)|fopenmp-targets={_VALUE}|nogpulib"
# For other languages, the driver would start other compilers.
LANGUAGES = r"f95(?:-cpp-input)?"
_FLANG = (
    rf"{_LANGUAGE}|[SEPw]|O(?:[0-3]|fast)?|(?:no)?cpp|[DU]\w+(?:=.*)?|W[a-z][a-z0-9-]*|std={_VALUE}|x{LANGUAGES}"
    rf"|emit-llvm|flang-(?:experimental|deprecated-no)-hlfir|R(?:no-)?pass(?:-missed|-analysis)?(?:={_VALUE})?"
)

FRONTEND = (
    rf"-(?:{_FLANG}|{_OFFLOADING}|emit-(?:hlfir|fir|mlir|llvm-bc|obj)|fdebug-(?:dump|unparse|pre-fir)[a-z-]*"
    rf"|(?:debug-info-kind|dwarf-version|mframe-pointer|mvscale-(?:min|max))={_VALUE}|menable-no-(?:infs|nans))"
)
DRIVER = rf"-(?:{_FLANG}|g(?:[0-3]|line-tables-only)?|(?:-target|march|mcpu|mtune)={_VALUE})"
# Without one of these, the driver goes on to an assembler and a linker.
DRIVER_ACTIONS = ("-S", "-E", "-fsyntax-only")
BBC = (
    rf"--?(?:{_LANGUAGE}|{_OFFLOADING}|emit-(?:hlfir|fir)|pft-test|dump-symbols"
    rf"|(?:hlfir|target|gpu|default-kinds|kind-mapping|math-runtime|outline-intrinsics|use-desc-for-alloc"
    rf"|use-alloc-runtime|use-hlfir-intrinsic-ops|strict-fir-volatile-verifier|force-mlir-complex)(?:={_VALUE})?)"
)
# These are options of the lowering, which bbc takes as they are and flang after `-mmlir` or `-mllvm`.
LOWERING = (
    r"--?(?:(?:enable|openmp-enable)-delayed-privatization(?:-staging)?|openacc-[a-z-]+|disable-fir-avc"
    r"|disable-external-name-interop|use-desc-for-alloc|strict-fir-volatile-verifier|force-no-alias)(?:=\w+)?"
)
# The next word is a plain value.
VALUE_FLAGS = r"-(?:triple|target|target-cpu|target-feature|tune-cpu|D|U|mrelocation-model|pic-level)"
# The next word is a file or a folder, with what is done to it. A folder need not exist.
FILE_FLAGS = {
    "-o": "writes",
    "-fopenmp-host-ir-file-path": "reads",
    "-I": "searches",
    "-J": "searches",
    "-module-dir": "searches",
}
