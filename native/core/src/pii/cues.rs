//! The words around a value that say what it is, or what it is not.

use std::ops::Range;
use std::sync::LazyLock;

use regex_automata::meta::Regex;

use super::folded::Text;

/// How many characters before a value are read.
const REACH: usize = 60;
/// How many characters after a value are read.
const REACH_AFTER: usize = 24;
/// What may stand between a label and its value, as in "call me at" and "passport no. is".
const FILLER: &str = "[ -/:-@\\[-`{-~\r\n–—]|numbers?|num|nos?|nr|code|is|was|are|reads|\
    at|on|to|me|us|him|her|them|my|our|now|today|free|toll|directly|\
    号码|號碼|番号|번호|[号號是为為はがの는은]";

/// How firmly the words around a value name its kind.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Support {
    None,
    /// A cue comes earlier, with no other number between.
    Nearby,
    /// A cue is the value's label.
    Label,
}

/// The words that announce one kind of value.
pub struct Cue {
    label: Regex,
    nearby: Regex,
    after: Regex,
}

impl Cue {
    /// `words` match whole, and `unspaced` anywhere. `after` are those that may follow the value.
    fn new(words: &str, unspaced: &str, after: &str) -> Self {
        let cue = format!(r"(?:(?:^|[^a-z])(?:{words})(?:s|e?d|ing)?|{unspaced})");
        let is_my = r"[ (\[-]*(?:(?:is|was) (?:my|his|her|the|our|your|their) )?";
        let unspaced_is_my = "[是为為はが](?:我的|他的|她的|私の)?";
        Self {
            label: regex(&format!("{cue}(?:{FILLER})*$")),
            nearby: regex(&format!("{cue}(?:[^a-z0-9][^0-9]*)?$")),
            after: regex(&format!(
                r"^(?:{is_my}(?:{after})(?-u:\b)|{unspaced_is_my}(?:{unspaced}))"
            )),
        }
    }

    pub fn support(&self, around: &Around) -> Support {
        if self.label.is_match(&around.before) {
            Support::Label
        } else if self.nearby.is_match(&around.before) || self.after.is_match(&around.after) {
            Support::Nearby
        } else {
            Support::None
        }
    }
}

pub static CARD: LazyLock<Cue> = LazyLock::new(|| {
    let words = "(?:credit|debit|master)?card|cc|ccn|visa|amex|maestro|diners|jcb|kreditkarte";
    Cue::new(words, "卡|カード|카드", words)
});

pub static PHONE: LazyLock<Cue> = LazyLock::new(|| {
    Cue::new(
        "(?:tele|cell)?phone|tel|ph|cell|mob|mobile?|(?:tele)?fax|call|\
                dial|ring|text|sms|whatsapp|contact|hotline|helpline|landline|answering|\
                messages? (?:to|on)|reach (?:me|us|him|her)|telefoo?n[eo]?|teléfono|\
                téléphone|tél|tlf|handy",
        "电话|電話|手机|手機|传真|傳真|热线|熱線|致电|致電|拨打|携帯|連絡先|전화|тел",
        "phone|telephone|cell|mobile|fax|office|home|work",
    )
});

pub static SSN: LazyLock<Cue> = LazyLock::new(|| {
    let words = "ssn|ss ?#|social[ \r\n-]*security|soc[. ]+sec|itin";
    Cue::new(words, "社保|社会保障|社會保障|社会安全|社會安全|사회보장", words)
});

pub static PASSPORT: LazyLock<Cue> = LazyLock::new(|| {
    let words = "passport|passeport|pasaporte|reisepass";
    Cue::new(words, "护照|護照|旅券|パスポート|여권|паспорт", words)
});

pub static DRIVER_LICENSE: LazyLock<Cue> = LazyLock::new(|| {
    let words = r"(?:driver'?s?'?|driving)[ \r\n]*(?:licen[cs]e|lic|permit|id)|c?dln?|führerschein";
    Cue::new(words, "驾照|駕照|驾驶证|駕駛執照|免許証?|면허", words)
});

/// These words are more often about software or a trade.
pub static ANY_LICENSE: LazyLock<Cue> =
    LazyLock::new(|| Cue::new("licen[cs]e|lic|permit", "执照|執照", "licen[cs]e"));

/// The text on each side of a value, as [`Text::words`] gives it.
pub struct Around {
    before: String,
    after: String,
}

impl Around {
    pub fn new(text: Text, value: Range<usize>) -> Self {
        Self {
            before: text.words(value.start - REACH..value.start),
            after: text.words(value.end..value.end + REACH_AFTER),
        }
    }

    /// Whether the value is labelled as the number of a thing, such as a book or an order.
    pub fn names_a_thing(&self) -> bool {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            let words = "isbn(?:-?1[03])?|issn|ean|upc|gtin|asin|sku|mpn|doi|pmid|oclc|\
                lccn|arxiv|order|invoice|tracking|serial|part|model|item|product|article|\
                catalog(?:ue)?|barcode|ref|reference|ticket|patent|build|commit|revision|\
                error|seed|timestamp|version|vat|p[. ]*iva|abn|isin|mls|ocolc|job|订单|訂單|注文|\
                编号|編號";
            regex(&format!(
                "(?:^|[^a-z])(?:{words})(?:[ -/:-@]|numbers?|nos?|nr|code|id|is|was|[号號是为為])*$"
            ))
        });
        LABEL.is_match(&self.before)
    }

    /// Whether the value follows a currency, an operator or a word such as "total".
    pub fn is_operand(&self) -> bool {
        static BEFORE: LazyLock<Regex> = LazyLock::new(|| {
            let signs = r"[$=%^] ?-?|[a-z0-9)] [*+<>] |[a-z][(\[]";
            let words = r"usd|eur|gbp|rs\.?|return|total|population|about|over|than";
            regex(&format!(r"(?:{signs}|(?-u:\b)(?:{words})(?: of| is| was)?:? )$"))
        });
        BEFORE.is_match(&self.before)
    }

    /// Whether a unit follows the value.
    pub fn has_unit(&self) -> bool {
        static AFTER: LazyLock<Regex> = LazyLock::new(|| {
            let signs =
                r"(?:,[0-9]{2} ?)?\$(?:$|[^0-9])|[%元円]|[美欧日]元|人(?:$|[ .,。])|[*+] [0-9]";
            let words = "usd|eur|euros?|dollars|yen|bytes|bits|[kmg]b|km|kg|m/s|ms|ns|hz|\
                miles|meters|metres|seconds|years|times|people|users|views|words|rows|\
                records|tokens|items|units|shares|votes|points";
            regex(&format!(r"^ ?(?:{signs}|(?:{words})(?-u:\b))"))
        });
        AFTER.is_match(&self.after)
    }

    /// Whether a dotted number is labelled as a version.
    pub fn names_a_version(&self) -> bool {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            let words = r"version|(?-u:\b)ver|版本号?|バージョン";
            regex(&format!(r"(?:(?:{words})(?:[ -/:=]|is|was|[为是は])*|(?:chrome|edge?|opr)/)$"))
        });
        LABEL.is_match(&self.before)
    }

    /// Whether a dotted number follows a word that may announce a version or a section.
    pub fn may_name_a_version(&self) -> bool {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            let words = "versions|v|releases?|build|firmware|patch|rev|revision|sections?|\
                chapter|(?:up(?:grad|dat)|downgrad|bump)(?:e|ed|ing)?|clause|paragraph|\
                table|figure|fig|ec|oid";
            regex(&format!(r"(?:(?-u:\b)(?:{words})(?:[ .:]|to|from)*|[a-z0-9][=~<>]=)$"))
        });
        LABEL.is_match(&self.before)
    }

    /// Whether the value is announced as a web site.
    pub fn names_a_site(&self) -> bool {
        static LABEL: LazyLock<Regex> = LazyLock::new(|| {
            let words = "visit(?:ing|ed)?|(?:web ?)?site|homepage|blog|domain|url|\
                (?:go|head|log on) to|(?:online|more|available|us|me|hosted|found) at";
            let unspaced = "访问|訪問|网站|網站|官网|网址|網址|サイト";
            regex(&format!("(?:(?:^|[^a-z])(?:{words})|{unspaced})(?:{FILLER})*$"))
        });
        LABEL.is_match(&self.before)
    }
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("our patterns are valid")
}
