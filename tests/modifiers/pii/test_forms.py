"""Particular ways to write a value, and their look-alikes. All the personal data is made up."""

import re

import pytest

from nemo_sklearn.modifiers import PiiModifier

KINDS = [
    *("ADDRESS", "CREDIT_CARD", "EMAIL_ADDRESS", "IP_ADDRESS", "PHONE_NUMBER", "URL"),
    *("US_DRIVER_LICENSE", "US_PASSPORT", "US_SSN"),
]
# What stands between ⟦ and ⟧ must go, and all else must stay.
VALUES = {
    "ADDRESS": [
        "Send it to ⟦1600 N Elm Street, Apt. 4B, Springfield, IL 62704⟧.",
        "Send it to ⟦221B Baker Street\r\n> London\r\n> NW1 6XE⟧. Then go.",
        "She lives at ⟦Vodičkova 12, Brno⟧.",
        "At ⟦12 Elm Street⟧.\nIn 2019 we left.",
        "⟦123 Main St. Springfield, IL 62704⟧ is home",
        "⟦175 Water Street, 18th Floor, New York, NY 10038⟧",
        "⟦5501 U.S. Hwy 30 W, Fort Wayne, IN 46818⟧",
        "⟦Via Franscini 71⟧ and ⟦12 rue de l’Église⟧",
        "Write to ⟦PSC 0413, Box 8144\nAPO AA 42323⟧ or ⟦Salem, OR 97301⟧",
        "She is at ⟦742 Evergreen\nTerrace⟧. In 2019 ⟦12 Elm Street⟧ burned.",
        "⟦1585 Broadway⟧, or ⟦1211 Avenue of the Americas⟧; ⟦1 Martin Luther King Jr. Blvd⟧",
        "She lives at ⟦2020 Sunset Way⟧ or ⟦77 Willow Cove⟧, not ⟦9\nEvergreen Terrace⟧.",
        "i am at ⟦42 elm street⟧ now",
        "地址是⟦350 Fifth Avenue, New York, NY 10118⟧，欢迎",
    ],
    "CREDIT_CARD": [
        "Pay with ⟦4111 1111 1111 1111⟧ 12/29",
        "⟦4111 1111 1111 1111⟧ ⟦5555 5555 5555 4444⟧",
        "7,⟦4111111111111111⟧,123",
        "⟦41111111\n11111111⟧ was charged",
        "⟦4111 1111\n1111\n1111⟧",
        "⟦4111\u200b1111\u200b1111\u200b1111⟧",
        "⟦4131 0342 8245 8809 939⟧ and ⟦378282246310005⟧ and ⟦3056 930902 5904⟧",
        "id,number\n12,⟦4111111111111111⟧\nscan-1-⟦4111111111111111⟧-2 ⟦4111/1111/1111/1111⟧",
        "cc⟦4111111111111111⟧",
        "card number ⟦060427373398⟧",
        "receipt-⟦4111111111111111⟧.pdf",
    ],
    "EMAIL_ADDRESS": [
        "Ask ⟦josé@corp.internal⟧ or ⟦ada@my_host.example.org⟧.",
        "Ask ⟦ada@example.org⟧.Then go.",
        "email=⟦ada@example.org⟧&x=1",
        "mailto:⟦ada@example.org⟧?subject=hi",
        "⟦ada@example.org⟧'s inbox, ⟦ada@example.org⟧-based, ⟦ada@example.org⟧_old",
        "⟦ada@example.\norg⟧ and ⟦ada@mail.\nexample.org⟧ and ⟦ada@example.co.\nuk⟧.",
        "⟦ada@exam-\nple.org⟧ and ⟦mary-\njane@example.org⟧ and ⟦ada\n@example.org⟧",
        "Write to ⟦nora.\nokeefe@example.org⟧ now",
        "⟦ada@example.o\nrg⟧ and ⟦ada@example.co\nm⟧ too",
        "Thanks.\n⟦ada@example.org⟧.\nit is mine",
        "Mail ⟦ada@example.org⟧.\nit is mine",
        "⟦ada [at] example [dot] org⟧ or ⟦ada(at)example.org⟧",
        '⟦"ada l"@example.org⟧ or ⟦ada@[192.0.2.1]⟧',
        "⟦иван@пример.рф⟧，⟦张三@例子.中国⟧欢迎",
        "⟦" + "a" * 200 + "@example.org⟧",
    ],
    "IP_ADDRESS": [
        "Login from ⟦203.0.113.7⟧ failed",
        "⟦198.51.100.7⟧:8080, ⟦10.0.0.0⟧/8, ⟦10.0.0.1⟧-⟦10.0.0.9⟧, ⟦8.8.8.8⟧",
        "IP ⟦192.0.2.1⟧.50432 > ⟦192.0.2.2⟧.443:",
        "ip.addr==⟦192.0.2.1⟧, updated to ⟦203.0.113.7⟧, IP⟦192.0.2.1⟧",
        "[⟦2001:db8::1⟧]:443, ⟦::1⟧, ⟦fe80::1⟧%eth0, ⟦2001:db8::⟧/32",
        "\\n⟦2001:db8::1⟧ Source:⟦2001:db8::1⟧ IPv6:⟦2001:db8::2⟧",
        "⟦2001:db8:85a3:\n0:0:8a2e:370:7334⟧ is up",
        "⟦2001:db8:85a3::\n8a2e:370:7334⟧ is up",
        "⟦2001:db8::1⟧:\nadd it",
        "⟦2001:db8\n:85a3::8a2e:370:7334⟧ is up",
        "⟦8.8.8.8⟧ Google, or update to ⟦9.9.9.9⟧",
    ],
    "PHONE_NUMBER": [
        "Call ⟦555-0147⟧ or ⟦555-0148⟧ 24 hours a day",
        "⟦+44 20 7946 0958⟧ 9am to 5pm",
        "⟦+44 20 7946 0958⟧\n2019 was good",
        "⟦212-555-0147⟧ ⟦212-555-0148⟧",
        "Mine is ⟦( 212 ) 555 - 0147⟧; hers is ⟦212-555-01\n47⟧ now",
        *(f"Mine is ⟦{number}⟧ now" for number in ("5551234567", "212-5550147", "030/901820")),
        *(f"Mine is ⟦{number}⟧ now" for number in ("8 (495) 123-45-67", "011 44 20 7946 0958")),
        "Room 5 ⟦212 555 3147⟧ and then ⟦91-9876543210⟧",
        "Tel⟦212-555-0147⟧Fax",
        "⟦2125550147⟧, ⟦(212)5550147⟧, ⟦212/555-0147⟧, ⟦345-899-3560x4587⟧",
        "⟦0044 28 8774 1199⟧, ⟦(+44) 20 7946 0958⟧, ⟦030/226 343 55⟧",
        "⟦(11) 91234-5678⟧, ⟦98765 43210⟧, ⟦01.84.17.61.18⟧",
        "電話⟦03（1234）5678⟧まで、电话⟦6552 9988⟧，手机⟦138 1234 5678⟧",
        "⟦467 3395⟧ (fax), call me: ⟦555.0147⟧",
        "Order now at ⟦800-555-0147⟧, or order on ⟦020 7946 0958⟧",
        "7,⟦2125550147⟧,3 and ⟦2125550147⟧/⟦2125550148⟧",
        "⟦٢١٢-٥٥٥-٠١٤٧⟧",
    ],
    "URL": [
        "See ⟦https://intranet/~ada?id=" + "7a" * 5000 + "⟧.",
        "See ⟦example.community/ada⟧ or visit ⟦example.photography⟧, ⟦t.co/abc⟧.",
        "[⟦example.org⟧](⟦https://example.org/a_(b)⟧).[1]",
        "See ⟦repubblica.it⟧, or ⟦postgres://ada:secret@db.example.org:5432/x⟧",
        "⟦https://example.org/a⟧,⟦https://example.org/b⟧",
        "⟦https://ja.wikipedia.org/wiki/東京⟧ and ⟦https://example.org/文档/a?q=北京&p=2⟧",
        "请访问⟦https://example.org/⟧了解详情。访问⟦www.example.org/a⟧获取。",
        "⟦https://example.org/😀/a⟧ ⟦https://example.org/2018–19_season⟧—so",
        "⟦https://example.org/wiki/हिन्दी⟧ है",
        "⟦https://example.org/docs/⟧をご覧ください",
        "⟦https://example.org/a-very-\nlong-path⟧ and ⟦https://example.org/a/\nb/c.html⟧ here",
        "⟦https://example.org/a/⟧\nThe next line, ⟦www.\nexample.org⟧, ⟦https://example.\norg/a⟧",
        "⟦https://ada@example.org/?to=ada@example.org⟧ ⟦http://192.0.2.1:80/a⟧ ⟦http://[::1]/a⟧",
        '{"u": "⟦https:\\/\\/example.org\\/a⟧"}',
        "⟦ｈｔｔｐｓ：／／ｅｘａｍｐｌｅ．ｏｒｇ／ａ⟧です",
    ],
    "US_DRIVER_LICENSE": [
        "My driver’s license number is ⟦6940579⟧ 2 weeks now",
        "My driver's license, from Ohio, reads ⟦12ABC34567⟧.",
        "DL: ⟦123 456 789⟧, license **⟦WDLABCD123FG⟧**",
        "驾照⟦D4471902⟧已过期, scans/⟦D4471902⟧/a",
        "license ⟦D447\n1902⟧ and DL#⟦D 4471902⟧",
    ],
    "US_PASSPORT": [
        "My passport is ⟦912803456⟧.",
        "Passport: ⟦C01X00T47⟧, passport no. ⟦12AB34567⟧",
        "护照号⟦912803456⟧，パスポート番号は⟦A12803456⟧です",
        "Passport no. ⟦9128\n03456⟧, passport ⟦912 803 456⟧",
    ],
    "US_SSN": [
        "It reads ⟦123-45-6789⟧.",
        "SSN ⟦536904399⟧, SSN⟦536-41-7208⟧, ssn=⟦536904399⟧",
        "1,⟦536-41-7208⟧,2",
        "Hers is ⟦536-41-72\n08⟧ now",
        "⟦536-41-7208⟧ ⟦536-41-7209⟧",
        "SSN ⟦536-41-72\n08⟧ and ⟦536\n-41-7208⟧",
        "a\\n⟦536-41-7208⟧\\n",
    ],
}
LOOK_ALIKES = [
    "",
    "Acme prints vitamin B12 labels on A4 for Apollo 11.",
    "The end.It costs 1,299.99 or 3.14159265358979 in os.path or std::bad::add.",
    "Order 4111 1111 1111 1112 fails the check of a card.",
    "Call it at 10:30-11:45 on 2019-03-04, for 500-1000 people or 1 000 000 cells.",
    "Pages 01 02 03 04 05 and sizes 100 200 300 4000, 250 500 1000.",
    "Anderlecht 75 (14)\n2000–2001; Nature 45(12) 345-367; doi 10.1002/qsar.200960053",
    "ZIP 02134-1234, KB4012212, SKU AB123456, order #5403926876, CVE-2021-44228",
    "Light covers 299792458 m/s. The population is 331449281.",
    "3.2.1.1 Scope\nSee section 4.1.2.3 of OID 1.3.6.1.4.1.",
    "at Thread.run(Thread.java:748), ASP.NET, self.net(x), df.size/n, request.user.info, a.md",
    "We drove 2 miles down the road to the 2018 Supreme Court hearing, at a flat 2.5%.",
    "Follow @example on Monday @ 5pm. W@x.sum() and Face::add1 and x[1::2, ::3]",
    "Licensed to 1500000 users under Apache License 2.0, license 2018-2019.",
    "I said so.it is fine on the www. Then, e.g. the U.S. or Ph.D. i.e. no.one",
    "Sizes 256 512 1024 or up to 4294967296, in the contact period 1492-1600.",
    "import tensorflow.io; from skimage.io import x; parser.info, see script.pl",
    "In 2019 Wall Street fell, and 3 Broadway shows closed. Likes 0\n11-29-2024, 01:50",
    "转发@张三.你好，圆周率是3.14159265358979，2018-2019年",
]


@pytest.mark.parametrize("kind", KINDS)
def test_each_form_of_a_value_goes_whole(kind):
    texts = [re.sub("[⟦⟧]", "", marked) for marked in VALUES[kind]]
    expected = [re.sub("⟦[^⟧]*⟧", f"<{kind}>", marked) for marked in VALUES[kind]]
    assert PiiModifier("en", [kind], "replace").modify_document(texts) == expected
    assert PiiModifier("en", KINDS, "replace").modify_document(texts) == expected


def test_a_number_before_a_street_is_not_part_of_it():
    cleaned = PiiModifier("en", KINDS, "replace").modify_document("212-555-0147 37 Mist Hill Dr")
    assert cleaned == "<PHONE_NUMBER> <ADDRESS>"


def test_look_alikes_stay():
    assert PiiModifier("en", KINDS, "replace").modify_document(LOOK_ALIKES) == LOOK_ALIKES
