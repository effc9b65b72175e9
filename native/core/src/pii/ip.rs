//! IP addresses.

use std::net::Ipv6Addr;
use std::ops::Range;

use super::candidate::Candidate;
use super::folded::Text;
use super::pattern::{WRAP, after_wrap, pattern};

/// The longest IPv6 address, with room for a label before it, a port and a line break.
const LONGEST_V6: usize = 80;

pub fn v4_pattern() -> String {
    const OCTET: &str = r"(?:25[0-5]|2[0-4]\d|[01]?\d?\d)";
    const NO_WIDTH: char = '\u{200B}';
    format!(r"{OCTET}(?:(?:{NO_WIDTH}?\.(?:{WRAP}|{NO_WIDTH})?|{WRAP}\.){OCTET}){{3}}")
}

pub fn judge_v4(ip: &mut Candidate) -> Option<f64> {
    let (text, span) = (ip.text, ip.span.clone());
    // A fifth part makes it a version or an OID, unless that is a port as tcpdump writes it.
    let has_port =
        pattern!(r"\.(?:\d{{4,5}}|443|80|22|53)(?:[^.\d]|\.\D)").end_from(text, span.end).is_some();
    let is_phone =
        ip.before(1) == b'+' && pattern!(r"\.{WRAP}?\d").end_from(text, span.end).is_some();
    let goes_on = ip.after(1) == b'.' && ip.after(2).is_ascii_digit() && !has_port || is_phone;
    if goes_on || ip.before(1) == b'.' && ip.before(2).is_ascii_digit() || ip.line_breaks() > 1 {
        return None;
    }
    // Few addresses have only small parts, and most versions and sections do.
    let is_resolver = matches!(ip.value(), b"8.8.8.8" | b"8.8.4.4" | b"9.9.9.9");
    let has_short_parts =
        !is_resolver && ip.groups().all(|group| matches!(group, [_] | [b'0'..=b'2', _]));
    let is_small = has_short_parts && ip.groups().next()?.len() == 1;
    let is_heading = matches!(ip.before(1), 0 | b'\n')
        && pattern!(r"\.? +[A-Z][a-z]").end_from(text, span.end).is_some();
    let is_release = pattern!(r"-?(?i:rc|alpha|beta|dev)|\.(?:jar|zip|tar|exe|dll|whl)\b")
        .end_from(text, span.end)
        .is_some();
    let is_package = ip.before(1) == b'-' && ip.before(2).is_ascii_alphabetic();
    let is_amount =
        pattern!(r"^[1-9]\d?(?:\.\d{{3}}){{2}}\.000$|^\d+\.000\.000\.").is_in(ip.value());
    let is_other = is_small && (is_heading || is_release || is_package)
        || is_amount
        || ip.touches_code()
        || ip.before(1) == b'$'
        || ip.after(1) == b',' && ip.around().has_unit()
        || ip.around().names_a_version()
        || has_short_parts
            && !ip.value().starts_with(b"10.")
            && (ip.line_breaks() > 0 || ip.around().may_name_a_version());
    (!is_other).then_some(0.9)
}

/// The IPv6 address that has a colon at `at`. `read` becomes the end of what was looked at.
pub fn find_v6(text: Text, at: usize, read: &mut usize) -> Option<Range<usize>> {
    let is_part = |byte: u8| byte.is_ascii_hexdigit() || matches!(byte, b':' | b'.');
    let start = text.run_start(at, |byte| byte.is_ascii_hexdigit());
    let end = text.run_end(at, is_part);
    *read = end;
    if let Some(next) = after_wrap(text, end)
        && (text.bytes[end - 1] == b':' || text.bytes[next] == b':')
        && let wrapped_end = text.run_end(next, is_part)
        && text.bytes[next..wrapped_end].iter().any(u8::is_ascii_digit)
        && (text.bytes[next..wrapped_end].contains(&b':') || text.bytes[end - 2] != b':')
        && let Some(span) = address_within(text, start..wrapped_end)
        && (span.start < end && span.end > next)
    {
        *read = wrapped_end;
        return Some(span);
    }
    address_within(text, start..end)
}

/// The address in a run of hexadecimal digits, colons and dots, less a label or a port at its ends.
fn address_within(text: Text, run: Range<usize>) -> Option<Range<usize>> {
    let bytes = text.bytes;
    let colons: Vec<_> = run.clone().take(LONGEST_V6).filter(|&at| bytes[at] == b':').collect();
    if colons.len() < 2 || run.len() > LONGEST_V6 {
        return None;
    }
    let last_colon = colons[colons.len() - 1];
    let first_dot = (last_colon..run.end).find(|&at| bytes[at] == b'.').unwrap_or(run.end);
    let ends = [text.run_start(run.end, |byte| byte == b'.'), first_dot, last_colon];
    let is_free = |at: usize| !bytes[at].is_ascii_alphanumeric();
    [run.start, colons[0] + 1]
        .into_iter()
        .filter(|&start| {
            is_free(start - 1) || pattern!("2[0-9a-f]{{3}}:|fe80:").end_from(text, start).is_some()
        })
        .flat_map(|start| ends.map(|end| start..end))
        .find(|span| span.len() > 2 && is_free(span.end) && is_v6(text, span))
}

fn is_v6(text: Text, span: &Range<usize>) -> bool {
    let is_blank = |byte: &u8| byte.is_ascii_whitespace() || *byte == b'>';
    let written: Vec<u8> =
        text.bytes[span.clone()].iter().copied().filter(|byte| !is_blank(byte)).collect();
    let Some(address) = str::from_utf8(&written).ok().and_then(|it| it.parse::<Ipv6Addr>().ok())
    else {
        return false;
    };
    let groups = || written.split(|&byte| byte == b':').filter(|group| !group.is_empty());
    // Slices such as `a[::2]`, and paths such as `Face::add`, parse as addresses too.
    let is_subscript =
        pattern!(r"[A-Za-z0-9_)\]]\[[^\]\[\n]*$").start_before(text, span.start).is_some()
            && groups().count() < 3
            && !written.iter().any(u8::is_ascii_alphabetic);
    let is_assigned = matches!(address.segments()[0], 0x2001..=0x3FFF | 0xFC00..)
        || address.is_loopback()
        || address.to_ipv4_mapped().is_some();
    let is_long = groups().count() > 2 && groups().any(|group| group.len() > 2)
        || groups().count() == 8 && groups().any(|group| group.len() != 2);
    written.iter().any(u8::is_ascii_digit) && !is_subscript && (is_assigned || is_long)
}
