"""Generated values of each kind, planted beside each kind of neighbour, and text that must stay.

The generators are the oracle: they know what they planted. All the personal data is made up.
"""

import itertools
from ipaddress import IPv4Address, IPv6Address
from random import Random
from string import ascii_lowercase, ascii_uppercase

import pytest

from nemo_sklearn.modifiers import PiiModifier

ROUNDS = 12
NAMES = [
    "mira",
    "nora.okeefe",
    "j_doe",
    "o'neil",
    "o’keefe",
    "li+news",
    "a-b",
    "josé",
    "x9",
    "Tom.Ng",
]
HOSTS = ["example.org", "mail.example.co.uk", "my-firm.com", "uni-ulm.de", "EXAMPLE.NET", "acme.io"]
PATHS = ["", "/", "/a", "/a/b.html", "/?q=1&r=%20", "/wiki/A_(b)", ":8080/x#top", "/~ada/o'neil"]
SPACES = [" ", "  ", "\t", "\xa0", "\u202f", "\u3000"]
DASHES = ["-", " - ", "–", "‑", "−"]
WRAPS = ["\n", "\r\n", " \n", "\n   ", "\r\n> "]
NEIGHBOURS = [
    *[
        ("", ""),
        ("It is ", " today."),
        ("It is ", "."),
        ("It is ", ". Then we go."),
        ("", ", or so"),
    ],
    *[
        ("Is it ", "?"),
        ("", "!"),
        ("", "; next"),
        ("", ": next"),
        ("Wait... ", "..."),
        ("so—", "—and"),
    ],
    *[("(", ")"), ("[", "]"), ("{", "}"), ("<", ">"), ("(it is ", ")."), ("<td>", "</td>")],
    *[('"', '"'), ("'", "'"), ("“", "”"), ("‘", "’"), ("«", "»"), ("`", "`"), ('{"k": "', '"}')],
    *[
        ("**", "**"),
        ("*", "*"),
        ("_", "_"),
        ("~~", "~~"),
        ("[here](", ")"),
        ("| ", " |"),
        ("- ", "\n- x"),
    ],
    *[("\n", "\n"), ("one\r\n", "\r\ntwo"), ("\t", "\t"), ("\xa0", "\xa0"), ("\u200b", "\u200b")],
    *[
        ("我的是", "请查收。"),
        ("これは", "です。"),
        ("이것은", "입니다"),
        ("นี่คือ", "ครับ"),
        ("это ", " и всё"),
    ],
    *[("信息：", "，谢谢"), ("（", "）"), ("「", "」"), ("【", "】"), ("、", "。"), ("；", "！")],
    *[("\ud83d", "\udc00"), ("😀", "😀"), ("\0", "\0"), ("key:", ""), ("• ", "")],
]


def digits(random, count):
    return "".join(random.choices("0123456789", k=count))


def with_luhn(start):
    """`start` and the digit that makes it pass Luhn's check."""
    total = sum(sum(divmod(int(d) * (2 - i % 2), 10)) for i, d in enumerate(reversed(start)))
    return start + str(-total % 10)


def joined(random, groups, marks):
    """The groups with one of `marks` between them. One time in four, a line ends at a mark."""
    mark = random.choice(marks)
    gaps = [mark] * (len(groups) - 1)
    if mark and random.random() < 0.25:
        gaps[random.randrange(len(gaps))] = mark.rstrip() + random.choice(WRAPS)
    return "".join(itertools.chain(*zip(groups, [*gaps, ""], strict=True)))


def full_width(text):
    return "".join(chr(ord(c) + 0xFEE0) if "!" <= c <= "~" else c for c in text)


def card(random):
    start, lengths = random.choice(
        [("4", [4] * 4), ("52", [4] * 4), ("2223", [4] * 4), ("6011", [4] * 4), ("37", [4, 6, 5])]
    )
    number = iter(with_luhn(start + digits(random, sum(lengths) - len(start) - 1)))
    groups = ["".join(itertools.islice(number, length)) for length in lengths]
    return joined(random, groups, ["", "", *SPACES, *DASHES])


def ssn(random):
    groups = [f"{random.randint(1, 665):03}", str(random.randint(11, 99)), digits(random, 3) + "7"]
    return joined(random, groups, [*DASHES, *SPACES])


def phone(random):
    area, exchange, line = (
        random.randint(201, 289),
        random.randint(201, 999),
        digits(random, 3) + "3",
    )
    return random.choice(
        [
            joined(random, [str(area), str(exchange), line], [*DASHES, *SPACES, "."]),
            f"({area}){random.choice(['', *SPACES, *WRAPS])}{exchange}-{line}",
            f"+1 ({area}) {exchange}-{line} ext. 12",
            f"1-800-{exchange}-{line}",
            f"+1{area}{exchange}{line}",
            joined(random, ["+44", "20", digits(random, 4), line], [*SPACES, "-"]),
            joined(random, ["+33", "6", *(digits(random, 2) for _ in range(4))], [" ", "."]),
            f"+49 (0)30 {exchange}{line}",
            joined(random, ["020", "7946", line], SPACES),
            joined(random, ["090", digits(random, 4), line], ["-", "ー"]),
            f"138{digits(random, 4)}{line}",
        ]
    )


def ip_address(random):
    four = IPv4Address(random.randrange(11 << 24, 224 << 24))
    groups = [random.choice([0, 0, random.getrandbits(16)]) for _ in range(6)]
    six = IPv6Address(":".join(["2001", "db8", *(f"{group:x}" for group in groups)]))
    return random.choice(
        [
            str(four),
            joined(random, str(four).split("."), ["."]),
            str(six),
            six.exploded.upper(),
            f"::ffff:{four}",
            f"fe80::{random.getrandbits(16):x}",
        ]
    )


def email(random):
    return (
        random.choice(NAMES)
        + random.choice(["@"] * 6 + ["@\n", " @ ", "＠"])
        + random.choice(HOSTS)
    )


def url(random):
    start = random.choice(["http://", "https://", "HTTPS://www.", "ftp://ada:pw@", "www.", ""])
    return start + random.choice(HOSTS) + random.choice(PATHS)


def address(random):
    name = random.choice(["Elm", "N Maple", "Old Mill", "5th", "O’Neil", "St. James"])
    street = [str(random.randint(1, 9999)), *name.split(), random.choice(["Street", "Ave", "Road"])]
    rest = ["", ", Apt. 4B", ", Springfield, IL 62704", "\nSuite 20\nSalem, OR 97301-1234"]
    return random.choice(
        [
            joined(random, street, SPACES[:4]) + random.choice(rest),
            f"{random.randint(1, 99)} Baker Street, London NW1 6XE",
            f"Goethestraße {random.randint(1, 99)}, 10623 Berlin",
            f"{random.randint(1, 99)} rue de la Paix",
            f"P.O. Box {random.randint(1, 9999)}",
        ]
    )


def driver_license(random):
    letter = random.choice(ascii_uppercase)
    long = [
        letter + digits(random, 3),
        digits(random, 3),
        digits(random, 2),
        digits(random, 3),
        "0",
    ]
    return random.choice([letter + digits(random, 6) + "2", "-".join(long)])


def passport(random):
    return random.choice(["5", "A"]) + digits(random, 7) + "3"


GENERATORS = {
    "ADDRESS": address,
    "CREDIT_CARD": card,
    "EMAIL_ADDRESS": email,
    "IP_ADDRESS": ip_address,
    "PHONE_NUMBER": phone,
    "URL": url,
    "US_DRIVER_LICENSE": driver_license,
    "US_PASSPORT": passport,
    "US_SSN": ssn,
}


def wrong_results(modifier, cases):
    """The first few of the (text, expected) pairs for which `modifier` gives something else."""
    texts, expected = zip(*cases, strict=True)
    results = zip(texts, modifier.modify_document(list(texts)), expected, strict=True)
    return [(text, result) for text, result, right in results if result != right][:12]


@pytest.mark.parametrize("kind", GENERATORS)
@pytest.mark.parametrize("kinds", ["alone", "all nine"])
def test_exactly_the_planted_value_goes(kind, kinds):
    random = Random(0)
    # Both a passport and an SSN can be nine digits, so only a label could tell them apart.
    label = "#" if kind == "US_PASSPORT" else None
    chosen = [kind] if kinds == "alone" else list(GENERATORS)
    cases = [
        (before + GENERATORS[kind](random) + after, before + (label or f"<{kind}>") + after)
        for before, after in NEIGHBOURS * ROUNDS
    ]
    assert not wrong_results(PiiModifier("en", chosen, "replace", new_value=label), cases)


@pytest.mark.parametrize("kind", sorted(GENERATORS.keys() - {"ADDRESS", "EMAIL_ADDRESS", "URL"}))
def test_a_number_goes_from_a_file_name_and_in_full_width(kind):
    random = Random(1)
    values = [GENERATORS[kind](random) for _ in range(20 * ROUNDS)]
    cases = [(f"staff_{value}_old.pdf", "staff_#_old.pdf") for value in values]
    cases += [(f"是{full_width(value)}的", "是#的") for value in values if ">" not in value]
    assert not wrong_results(PiiModifier("en", [kind], "replace", new_value="#"), cases)


@pytest.mark.parametrize("between", [", ", " or ", "; ", "\n", "、", " / "])
def test_two_values_in_a_row_both_go_and_what_parts_them_stays(between):
    random = Random(2)
    generators = [each for each in GENERATORS.values() if each is not address]
    pairs = list(itertools.product(generators, repeat=2)) * 3
    cases = [(first(random) + between + second(random), f"#{between}#") for first, second in pairs]
    assert not wrong_results(PiiModifier("en", list(GENERATORS), "replace", new_value="#"), cases)


def decimal(random):
    whole, fraction = (
        random.randint(0, 10 ** random.randint(0, 5)),
        digits(random, random.randint(1, 17)),
    )
    return random.choice(
        [
            f"{random.choice(['', '-', '+'])}{whole}.{fraction}",
            f"{whole % 1000},{fraction}",
            f"{whole}.{fraction}e-{random.randint(1, 30):02}",
            f"{random.uniform(-90, 90):.7f}, {random.uniform(-180, 180):.7f}",
            " ".join(f"{random.random():.3f}" for _ in range(5)),
        ]
    )


def date(random):
    year, month, day = random.randint(1900, 2039), random.randint(1, 12), random.randint(1, 28)
    time, mark = f"{random.randint(0, 23):02}:{random.randint(0, 59):02}", random.choice("-/.")
    return random.choice(
        [
            f"{year}{mark}{month:02}{mark}{day:02}" + random.choice(["", f" {time}", f"T{time}Z"]),
            f"{day:02}{mark}{month:02}{mark}{year}{random.choice(['', f' {time}:59'])}",
            f"{month:02}/{day:02}/{year % 100:02} {time}",
            f"{year}{random.choice(DASHES)}{year + random.randint(1, 9)}",
            " ".join(str(year + step) for step in range(4)),
            f"{year}{month:02}{day:02}",
            f"{year}{month:02}{day:02}{time.replace(':', '')}00",
            f"{time}-{time}",
            str(random.randint(10**9, 2 * 10**9 - 1)),
            str(random.randint(10**12, 2 * 10**12 - 1)),
        ]
    )


def version(random):
    parts = [str(random.choice([*range(10), 12, 20])) for _ in range(5)]
    three, four = ".".join(parts[:3]), ".".join(parts[:4])
    forms = [
        three,
        f"v{four}",
        f"version {four}",
        f"numpy=={four}",
        ".".join(parts),
        f"{three}-rc.1",
    ]
    return random.choice(
        [*forms, f"10.0.{random.randint(10000, 26000)}.{parts[0]}", f"Chrome/{four}"]
    )


def price(random):
    amount = random.randint(1, 10 ** random.randint(3, 11))
    grouped = f"{amount:,}"
    forms = [f"${grouped}.99", f"${amount}", f"£{grouped}", f"{grouped.replace(',', '.')},50 €"]
    return random.choice([*forms, f"{grouped.replace(',', ' ')} €", f"{amount}元", f"{amount} USD"])


def isbn(random):
    groups = [random.choice("013"), digits(random, 3), digits(random, 5)]
    nine = "".join(groups)
    ten = "0123456789X"[sum(place * int(digit) for place, digit in enumerate(nine, 1)) % 11]
    thirteen = str(-sum(int(digit) * (1 + i % 2 * 2) for i, digit in enumerate("978" + nine)) % 10)
    mark = random.choice(["", "-", " "])
    short, long = mark.join([*groups, ten]), mark.join(["978", *groups, thirteen])
    return random.choice([f"ISBN {short}", f"ISBN-13: {long}", long, "-".join([*groups, ten])])


def code(random):
    owner = random.choice(["self", "df", "user", "np", "config", "response", "logger", "os"])
    member = random.choice(
        ["name", "info", "id", "data", "email", "host", "run", "to", "map", "app"]
    )
    word, step = "".join(random.choices(ascii_lowercase, k=5)), random.randint(1, 99)
    hexadecimal = f"{random.getrandbits(128):032x}"
    return random.choice(
        [
            *[
                f"{owner}.{member}",
                f"{word}.{member}()",
                f"{word}.{member} = 1",
                f"self.{word}.{member}",
            ],
            *[
                f"a[::{step}]",
                f"{word}[{step}::2]",
                f"x[:, ::{step}]",
                "a[::-1]",
                "std::vec::Vec<f64>",
            ],
            f"{word}.{random.choice(['py', 'rs', 'sh', 'md', 'zip', 'json', 'tar.gz'])}",
            *[
                f"{word}@{step}.2.0",
                "@app.route",
                "icon@2x.png",
                "import java.io.File",
                "x % 1000000007",
            ],
            *[hexadecimal, f"0x{hexadecimal[:8]}", f"#{hexadecimal[:6].upper()}", "2147483647"],
            "-".join(hexadecimal[a:b] for a, b in itertools.pairwise([0, 8, 12, 16, 20, 32])),
            ":".join(hexadecimal[at : at + 2] for at in range(0, 12, 2)),
        ]
    )


@pytest.mark.parametrize("generate", [decimal, date, version, price, isbn, code])
def test_ordinary_text_stays(generate):
    random = Random(3)
    cues = [("A call for ", " is out."), ("The text of the license has ", " in it.")]
    texts = [
        before + generate(random) + after for before, after in (NEIGHBOURS + cues * 4) * ROUNDS
    ]
    modifier = PiiModifier("en", list(GENERATORS), "replace")
    assert not wrong_results(modifier, zip(texts, texts, strict=True))
