"""Random programs, made of all that docs/cell-games.md says compiles.

A form is Python with holes, such as `<int>`, each of which takes a form of that kind. The first
forms of each kind have no holes. Numbers stay far below 64 bits.
"""

import random
import re


def _each(form, names):
    return [form.replace("@", name) for name in names.split()]


FORMS = {
    "name": ["a", "b", "c"],
    "index": ["0", "1", "3", "-1", "-4", "a % 4", "b % 4", "c % 4", "c % 8 - 4", "<int> % 4", "a"],
    "slice": [":", "::-1", ":4", "-9:9"],  # of four items
    "part": ["1:", ":-1", "1:3", "::2", ":a", "b:", "a:b", "c::-1", "::c % 3 + 1", "2:3", "2:2"],
    "dtype": ["int", "float", "bool", "np.int64", "np.int8", "np.uint8", "cells.dtype"],
    "int": [
        *(
            "a",
            "b",
            "c",
            "a",
            "b",
            "c",
            "0",
            "1",
            "2",
            "-3",
            "self.size",
            "self.LIMIT",
            "self.area",
        ),
        *_each("(<int> @ <int>)", "+ - * ^ & | and or + -"),
        *_each("(<int> @ (<int> or 3))", "// %"),
        *_each("(int(<int>) @ int(<int>))", "// % >>"),
        *_each("@(<int>, <int>)", "min max scaled math.gcd np.maximum np.minimum"),
        *_each("@(<int>)", "- + ~ abs int np.abs np.sign np.int64 self.other round"),
        *_each("<array>.@()", "sum min max argmin argmax"),
        *_each("np.@(<array>)", "sum min max amin amax argmin argmax count_nonzero size"),
        *_each("@(<items>)", "sum min max"),
        *_each("@(<float>)", "int round math.floor math.ceil math.trunc"),
        *_each("@(<word>)", "popcount lowest"),
        *("(<int> << <int> % 5)", "(<int> >> <int> % 90)", "(<int> % 5) ** (<int> % 4)"),
        *("pow(<int> % 3, 2)", "divmod(<int>, 3)[<index> % 2]", "int(<word> % 50)"),
        *("(<int> if <bool> else <int>)", "int(<bool>)", "(<bool> + <int>)", "(<bool> * <int>)"),
        *(
            "(<bool> + <bool>)",
            "sign(int(<int>))",
            "len(<array>)",
            "<array>.size",
            "<grid>.shape[1]",
        ),
        *("<line>[<index>]", "<grid>[<index>, <index>]", "<grid>[<index>][<index>]"),
        *("cells[<index>, <index>]", "cells[<point>]", "<array>.flat[<index>]", "<point>[0]"),
        *(
            "VALUES[<index>]",
            "STEPS[<index>][1]",
            "self.weights[<index>]",
            "self.pair[<index> % 2]",
        ),
        *("int(BYTES[<index>])", "<mask>.sum()", "sum(<flags>)", "sum(<line>, <int>)"),
        *("max(<items>, default=<int>)", "min(<items>, default=9)", "max(*<point>)"),
        *("next((n for n in <items> if <bool>), <int>)", "next(iter(<line>))"),
        *("Point(<int>, <int>).col", "scaled(times=<int>, number=<int>)", "scaled(*<point>)"),
        *("(<line> % 3).prod()", "np.prod(<line> % 3)", "np.searchsorted(np.sort(<line>), <int>)"),
        *("<list>[<index>]", "len(<list>)", "<row>[<index>]", "len(<row>)", "<list>.count(<int>)"),
        *("<list>.index(<int>)", "items.pop()", "items.pop(<index>)", "PRICES[<index>]"),
        *("PRICES.get(<int>, <int>)", "WEIGHTS['man']", "<pairs>[<index>][1]", "len(<pairs>)"),
        *("np.shape(<array>)[0]", "<line>[:1].item()", "<array>.ndim", "tuple(<point>)[1]"),
    ],
    "point": [
        *("(1, 2)", "(a % 4, b % 4)", "STEPS[c % 4]", "(<index>, <index>)"),
        *("divmod(<int> % 16, 4)", "(*<point>, 1)[1:]", "<point>[::-1]"),
    ],
    "bool": [
        *("(a > b)", "(c == 1)", "self.flag", "(not a)"),
        *_each("(<int> @ <int>)", "< <= == != > >="),
        *_each("(<bool> @ <bool>)", "and or & | ^ == !="),
        *_each("@(<bool> for n in <items>)", "any all"),
        *_each("@(<flags>)", "any all np.any np.all"),
        *_each("<mask>.@()", "any all"),
        *_each("math.@(<float>)", "isfinite isinf isnan"),
        *("(<int> < <int> <= <int>)", "(not <bool>)", "bool(<int>)", "np.bool_(<int>)"),
        *("(<int> in <items>)", "(<int> not in <array>)", "(<point> in STEPS)"),
        *("(<point> in neighbours(a, b))", "(<point> < <point>)", "(<point> == <point>)"),
        *("<flags>[<index>]", "(<float> < <int>)", "np.array_equal(<line>, <line>)"),
        *("(<list> == <list>)", "(<list> < <list>)", "(not <row>)", "(<int> in <row>)"),
        *("(<point> in <pairs>)", "(<int> in PRICES)", "(<point> in PATHS)", "(<int> in CORNERS)"),
        *("(NEXT[<index>] == <int>)", "(find(<line>, <int>) in <list>)"),
        *("(find(<line>, <int>) is None)", "(<word> & <word> != 0)", "(<word> > <word>)"),
    ],
    "float": [
        *("0.5", "self.rate", "(a / 3)", "(0.1 * b)"),
        *_each("(<float> @ <float>)", "+ - * / // %"),
        *_each("(<int> @ <float>)", "+ * -"),
        *_each("math.@(<float>)", "sin cos atan tanh asinh erf erfc fabs degrees radians"),
        *_each("math.@(<float> % 4 - 1)", "sqrt exp expm1 log log2 log10 log1p tan asin acos"),
        *_each("math.@(<float> % 4 - 1)", "sinh cosh acosh atanh gamma lgamma"),
        *_each("math.@(<float>, <float>)", "atan2 copysign hypot"),
        *_each("@(<float>)", "abs - np.float64 np.floor np.ceil"),
        *("math.pow(<float> % 3, <index>)", "(<float> % 3) ** <index>", "np.sqrt(abs(<float>))"),
        *("(int(<int>) / int(<int>))", "float(<int>)", "float(<bool>)", "max(<float>, <int>)"),
        *("FLOATS[<point>]", "(<grid> * FLOATS).ravel().sum()", "<line>.mean()", "np.mean(<grid>)"),
        *("(<line> / 7).sum()", "sum(0.1 * int(n) for n in <items>)", "(<line> * <float>).max()"),
    ],
    "word": [
        *("WORD", "U64(5)", "bit(c % 64)"),
        *_each("(<word> @ <word>)", "& | ^ + - *"),
        *_each("(<word> @ int(<int>) % 80)", "<< >> + & |"),
        *("~<word>", "bit(int(<int>))", "U64(<int> % 50)", "(<word> // 3)"),
    ],
    "items": [
        *("VALUES", "range(4)", "range(a, b)", "range(c % 5, -2, -2)"),
        *("<line>", "<line>", "reversed(<line>)", "reversed(range(a, <index>, 2))", "<grid>.flat"),
        *("(<int> + n for n in <items>)", "(n * <int> for n in <items> if n != <int>)"),
        *("(n - m for n in <items> for m in <items>)", "(n * m for n, m in zip(<items>, <items>))"),
        *(
            "(n + m for n, m in enumerate(<items>))",
            "(n * m for n, m in enumerate(<line>, start=1))",
        ),
        *("(cells[p] for p in neighbours(<index>, b))", "(n - m for n, m in self.owned(cells, 1))"),
        *("(cells[p] for p in np.ndindex(2, 3))", "(p[0] * n for p, n in np.ndenumerate(<grid>))"),
        "(row.sum() for row in <grid>)",
        *("<list>", "<row>", "reversed(<list>)", "PRICES", "PRICES.values()"),
        *("set(<items>)", "{<int>, <int>}", "(n - m for n, m in set(<pairs>))"),
        *("(n * m for n, m in <pairs>)", "(n - m for n, m in PRICES.items())"),
    ],
    "list": [
        *("items", "items", "NUMBERS", "[a, b]", "[0] * 3", "ROWS[c % 4]", "self.rays[a % 4]"),
        *("[<int>, <int>]", "[<int> + n for n in <items>]", "[n for n in <items> if <bool>]"),
        *("[n - m for n in <row> for m in <items>]", "list(<items>)", "<line>.tolist()"),
        *(
            "sorted(<items>)",
            "sorted(<items>, reverse=<bool>)",
            "[*<list>, <int>]",
            "<list>.copy()",
        ),
        *("sorted(<items>, key=lambda n: n % 3)", "[max(<items>, key=abs), a]"),
        *("(<list> + <list>)", "(<list> * (<int> % 3))", "<list>[<part>]", "(<list> or <list>)"),
        *("(<list> if <bool> else [])", "self.LINKS[<index>]", "self.LINKS.get(<int>, [])"),
    ],
    "row": [  # a list, a tuple or a range
        *("RAGGED[c % 4]", "NEIGHBOURS[a % 4]", "items", "<list>", "RAGGED[<index>]"),
        *("NEIGHBOURS[<index>]", "NEIGHBOURS.get(<int>, ())", "<row>[<part>]"),
        *("(<row> if <bool> else range(a))", "(<row> or (a, b))", "(<row> if <bool> else ())"),
    ],
    "pairs": [
        *("PAIRS", "near(c)", "PATHS[<point>]", "[<point>, <point>]", "list(neighbours(a, b))"),
        *("[(n, <int>) for n in <items>]", "[p for p in <pairs> if <bool>]", "sorted(<pairs>)"),
        *("(<pairs> + <pairs>)", "list(zip(<list>, <items>))"),
    ],
    "array": ["cells", "line", "<line>", "<grid>", "<some>", "<grid>[<part>, <part>]"],
    "line": [  # of four items
        *("line", "cells[0]", "cells[:, 1]", "cells[a % 4]", "self.weights"),
        *("<grid>[<index>]", "<grid>[:, <index>]", "<line>[<slice>]", "np.diag(<grid>)"),
        *_each("(<line> @ <line>)", "+ - * & | ^"),
        *_each("(<line> @ <int>)", "+ - * // % &"),
        *_each("<grid>.@(axis=<index> % 2)", "sum min max argmin argmax"),
        *_each("np.@(<line>)", "abs sign negative invert square cumsum sort flip copy asarray"),
        *_each("np.@(<line>, <line>)", "add subtract multiply floor_divide mod maximum minimum"),
        *_each("np.@(<line>, <int>)", "bitwise_and bitwise_or bitwise_xor roll full_like"),
        *_each("np.@(<line>)", "zeros_like ones_like"),
        *("np.count_nonzero(<mask>, axis=0)", "np.sum(<grid>, 1)", "(<grid> % 3).prod(axis=-1)"),
        *("np.arange(4)", "np.arange(a, a + 8, 2)", "np.full(4, <int>)", "np.ones(4, int)"),
        *("np.array((<int>, a, 1, <int>))", "np.where(<flags>, <line>, <int>)", "<line>.cumsum()"),
        *("<line>[<line> % 4]", "<grid>[<line> % 4, <line> % 4]", "<grid>[<index>, <line> % 4]"),
        *("np.argsort(<line>, kind='stable')", "<line>.argsort(kind='stable')", "-<line>"),
        *(
            "np.clip(<line>, -1, <index>)",
            "<line>.clip(0, 2)",
            "<line>.copy()",
            "(<flags> * <int>)",
        ),
        *(
            "<line>.astype(<dtype>).astype(int)",
            "<grid>[1:3, 1:3].ravel()",
            "<grid>.flatten()[::4]",
        ),
        *("(<line> << <line> % 4)", "(<line> >> <line>)", "(<line> % 4) ** (<line> % 3)"),
        *("(<line> / 2).astype(int)", "(BYTES + <line>)"),
    ],
    "some": [  # of any length
        *("line[1:]", "cells.ravel()", "<line>[<part>]", "<line>[<flags>]", "<grid>[<mask>]"),
        *_each("np.@(<array>)", "flatnonzero unique ravel cumsum"),
        *_each("np.@((<line>, <some>))", "concatenate hstack"),
        *(
            "np.nonzero(<mask>)[1]",
            "<line>.nonzero()[0]",
            "np.where(<flags>)[0]",
            "np.diff(<some>)",
        ),
        *("np.argwhere(<mask>)[:, 0]", "np.diag(<grid>, <int>)", "np.append(<some>, <int>)"),
        *("np.repeat(<line>, <index>)", "<line>.repeat(2)", "np.bincount(<some> % 5, minlength=3)"),
        *("<grid>[<part>, <part>].ravel()", "<grid>[<flags>, <index>]", "np.arange(<int> % 9 - 2)"),
        *("np.zeros(<index>, int)", "<grid>.copy().reshape(-1)", "np.sort(<some>)"),
    ],
    "grid": [  # four by four
        *("cells", "cells", "grid", "TABLE", "self.GRID", "cells.T"),
        *("<grid>.T", "<grid>[<slice>, <slice>]", "<grid>.copy()", "<grid>.transpose()"),
        *_each("(<grid> @ <grid>)", "+ - * &"),
        *_each("(<grid> @ <line>)", "+ - *"),
        *_each("(<int> @ <grid>)", "+ - *"),
        *_each("np.@(<grid>)", "flip fliplr flipud transpose tril triu rot90 zeros_like abs"),
        *("np.rot90(<grid>, <int>)", "np.triu(<grid>, <index>)", "np.roll(<grid>, <int>)"),
        *("np.where(<mask>, <grid>, <line>)", "np.outer(<line>, <line>)", "np.diag(<line>)"),
        *(
            "<grid>[<line> % 4]",
            "<grid>[:, <line> % 4]",
            "<line>[<grid> % 4]",
            "<mask>.astype(int)",
        ),
        *("np.vstack((<grid>[:1], <grid>[1:]))", "np.stack((line, <line>, line, line), axis=1)"),
        *("np.concatenate((<grid>[:, :1], <grid>[:, 1:]), axis=1)", "np.eye(4).astype(int)"),
        *("np.reshape(<grid>.flatten(), (4, -1))", "(<line>[:, None] + <line>)"),
    ],
    "flags": [
        *("flags", "(line > 0)", "(cells[1] == 1)", "~<flags>", "<mask>[<index>]"),
        *_each("(<line> @ <int>)", "== != < >="),
        *_each("(<flags> @ <flags>)", "& | ^ + *"),
        *_each("<mask>.@(axis=<index> % 2)", "any all"),
        *_each("np.@(<line>, <line>)", "equal not_equal logical_and logical_or logical_xor"),
        "np.logical_not(<line>)",
    ],
    "mask": [
        *("mask", "(cells == 1)", "(cells > 0)", "~<mask>", "<mask>.T", "(<mask> & <flags>)"),
        *("(<grid> == <int>)", "(<grid> < <grid>)", "(<mask> | <mask>)", "<grid>.astype(bool)"),
    ],
    "other": [  # of any dtype and shape
        *("flags", "mask", "FLOATS", "BYTES", "UNSIGNED", "SINGLES", "<flags>", "<mask>", "<some>"),
        *(
            "(<line> / 3)",
            "(<grid> * 0.5)",
            "<grid>.astype(<dtype>)",
            "<other>[<part>]",
            "<other>.T",
        ),
        "cells.reshape(2, 2, 4)[:, ::-1]",
    ],
    "made": [
        *("flags", "<other>.astype(<dtype>)", "np.roll(<other>, <int>)", "np.clip(<other>, 0, 1)"),
        *_each("np.@(<other>)", "sort unique cumsum diff flip abs sign square negative argwhere"),
        *_each("np.@(<other>)", "flatnonzero ravel floor ceil invert logical_not transpose tril"),
        *_each("np.@(<other>, <other>)", "append maximum minimum outer logical_and equal"),
        *_each("np.full(1, <other>.@())", "argmax argmin max min sum any all mean prod"),
        *_each("(<other> @ <other>)", "+ - * & < == // %"),
        *("np.concatenate((<other>, <other>))", "np.where(<other>, <int>, <float>)"),
        *("np.repeat(<other>, 2)", "np.full_like(<other>, <int>)", "np.nonzero(<other>)[0]"),
    ],
    "own": ["cells", "grid", "cells.T", "<own>[<slice>, <slice>]", "np.rot90(<own>, <index>)"],
    "own line": ["line", "cells[0]", "<own>[<index>]", "<own>[:, <index>]", "<own line>[<slice>]"],
    "in_place": ["+=", "-=", "*=", "|=", "&=", "^=", "//=", "%="],
    "statement": [
        *("a, b, c = b, c, a", "<name> = int(<int>) % 50 - 9", "<name> = <int> % 7"),
        *("<name> += int(<int>) % 5", "total += <int>", "total += <float>", "total += <bool>"),
        *("total += <int>", "total += <float>", "total += digest(<array>)"),
        *("total += digest(<made>)", "total += digest(<made>)"),
        *("total += digest(<some>)", "total += digest(<mask>)", "total += digest(<line>)"),
        *("line = <own line>", "line = <line> % 9", "grid = <own>", "grid = <grid> % 9"),
        *("flags = <flags>", "mask = <mask>", "a, b = <point>", "a, b, c, _ = <line> % 9"),
        *("<own>[<point>] = <int>", "<own>[<index>, <index>] <in_place> <int> or 1"),
        *("<own line>[:] = <line>", "<own line>[<part>] = <int>", "<own>[<slice>] = <grid>"),
        *("<own>[<index>] = <line>", "<own>[<part>] = <line>", "<own>[<index>, :2] = <point>"),
        *("<own>[1:] <in_place> <own>[:-1]", "<own>[:, :-1] <in_place> <own>[:, 1:]"),
        *(
            "<own>[:] <in_place> <grid>",
            "<own>[<part>] <in_place> <line>",
            "cells <in_place> <own>",
        ),
        *("line <in_place> <own line>", "line <in_place> <int>", "line[1:] = <own line>[:-1]"),
        *(
            "mask[1:] |= mask[:-1]",
            "mask ^= mask.T",
            "flags &= flags[::-1]",
            "mask[<point>] = <int>",
        ),
        *("<own>[<mask>] = <int>", "<own>[<mask>] <in_place> 2", "cells[mask] = <grid>[mask]"),
        *("<own line>[<flags>] = <int>", "<own>[<flags>] = <line>", "<own>[:, <flags>] = <int>"),
        *("<own line>[<line> % 4] = <line>", "<own>[<line> % 4, <line> % 4] += 1"),
        *("<own>[<part>, <part>].ravel()[:1] = 7", "<own>.flat[<int> % 20 - 9] = <int>"),
        *(
            "<own line>.sort()",
            "<own>[<part>].fill(<int>)",
            "line[0] = <float>",
            "line >>= <index>",
        ),
        *("line[0], line[1] = line[1], line[0]", "cells[0], cells[1] = cells[1], cells[0]"),
        *("grid = np.empty_like(cells); grid[:] = <int>", "line = np.empty(4, int); line[:] = a"),
        *("items = list(<row>)", "items.append(<int>)", "items.insert(<index>, <int>)"),
        *("items.extend(<row>)", "items += <list>", "items[<index>] = <int>", "items.sort()"),
        *("items[<part>] = <list>", "items.remove(<int>)", "items.reverse()", "items.clear()"),
        *("total += listed(<row>)", "total += listed(<list>)", "total += digest(np.array(<list>))"),
        *("<own line>[[n % 4 for n in <list>]] = <int>", "<own>[<index>] = <list>"),
        *("maybe = <int>", "if <bool>: return total + <int>"),
    ],
}
_LEAVES = {
    kind: [it for it in forms if "<" not in re.sub(" <=? | << ", "", it)]
    for kind, forms in FORMS.items()
}
_HOLE = re.compile(f"<({'|'.join(FORMS)})>")
_START = """total, c = 0.0, int(cells[3, 3])
line, grid = cells[2].copy(), np.zeros((4, 4), int)
flags, mask, items = line > 0, cells == 1, [a, 2, b, 0]"""
_END = """total += digest(line) + digest(grid) + digest(mask) + flags.sum() + listed(items)
return total + a + 10 * b + 100 * c"""


def _filled(rng, form, depth):
    def fill(hole):
        forms = FORMS if depth and rng.random() < 0.7 else _LEAVES
        return _filled(rng, rng.choice(forms[hole[1]]), max(depth - 1, 0))

    return _HOLE.sub(fill, form)


def _block(rng, depth, is_in_loop=False):
    lines = []
    for _ in range(rng.randint(2, 4) if depth == 2 else rng.randint(1, 2)):
        head = rng.choice(["if <bool>:", "for <name> in <items>:", *[None] * 6]) if depth else None
        if head:
            is_loop = head.startswith("for")
            lines.append(_filled(rng, head, 2))
            lines += ["    " + line for line in _block(rng, depth - 1, is_in_loop or is_loop)]
            if rng.random() < 0.3:
                lines += ["else:", *("    " + line for line in _block(rng, 0, is_in_loop))]
        else:
            jumps = ["if <bool>: break", "if <bool>: continue"] * 4 if is_in_loop else []
            lines.append(_filled(rng, rng.choice([*FORMS["statement"], *jumps]), 3))
    return lines


def random_program(seed):
    """For `differential_support.compare`."""
    rng = random.Random(seed)
    lines = _block(rng, 2)
    if any("maybe" in line for line in lines):
        lines.append("if a > 1: total += maybe")
    return "\n".join([_START, *lines, _END])
