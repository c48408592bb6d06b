//! Web addresses, as people say them and as programs take them.

use std::collections::BTreeMap;
use std::net::{IpAddr, Ipv4Addr};

use reqwest::Url;

/// The address in "crates dot io slash search" or "localhost port 3000", with its scheme.
///
/// `domains` are the endings by which a name is known to be a site. `signs` has the language's
/// words for `.`, `/`, `:` and the like, in lower case. A sign may have a name of several words.
pub fn spoken(
    written: &str,
    domains: &[String],
    signs: &BTreeMap<String, String>,
) -> Option<String> {
    let address = joined(written, signs)?;
    let has_scheme = address.starts_with("http://") || address.starts_with("https://");
    let whole = match has_scheme {
        true => address,
        false => {
            let host = host_of(&address)?;
            let (_, ending) = host.rsplit_once('.').unwrap_or_default();
            let is_site =
                domains.iter().any(|known| known == ending) || host.parse::<Ipv4Addr>().is_ok();
            (is_site || is_local(&host)).then(|| with_scheme(&address))??
        }
    };
    parse(&whole).map(|_| whole)
}

/// `None` if two words have no sign between them.
fn joined(written: &str, signs: &BTreeMap<String, String>) -> Option<String> {
    let words: Vec<_> = written
        .split_whitespace()
        .map(|word| word.trim_end_matches(','))
        .collect();
    let (first, mut rest) = words.split_first()?;
    let mut address = (*first).to_owned();
    let mut follows_sign = false;
    while let Some(word) = rest.first() {
        let named =
            |count: usize| Some((signs.get(&rest[..count].join(" ").to_lowercase())?, count));
        if let Some((sign, count)) = (1..=rest.len().min(3)).rev().find_map(named) {
            address.push_str(sign);
            rest = &rest[count..];
            follows_sign = true;
            continue;
        }
        // A recogniser writes "3,000".
        let digits = word.replace(',', "");
        let is_port = digits.parse::<u16>().is_ok();
        let is_localhost = |text: &str| text.eq_ignore_ascii_case("localhost");
        if is_port && (address.ends_with(':') || is_localhost(&address)) {
            address = format!("{}:{digits}", address.trim_end_matches(':'));
        } else if follows_sign
            || is_localhost(&format!("{address}{}", word.split([':', '/']).next()?))
        {
            address.push_str(word);
        } else {
            return None;
        }
        rest = &rest[1..];
        follows_sign = false;
    }
    (!follows_sign).then_some(address)
}

/// An http or https address. A bare "example.org/page" is taken as https, and a local one as http.
pub fn parse(given: &str) -> Option<Url> {
    let given = given.trim();
    let url = Url::parse(with_scheme(given).as_deref().unwrap_or(given)).ok()?;
    let is_web = matches!(url.scheme(), "http" | "https") && !given.contains(char::is_control);
    is_web.then_some(url)
}

/// `None` unless it starts with a host.
fn with_scheme(bare: &str) -> Option<String> {
    let host = host_of(bare)?;
    match is_local(&host) {
        true => Some(format!("http://{bare}")),
        false => host.contains('.').then(|| format!("https://{bare}")),
    }
}

/// In lower case, and without the port.
fn host_of(bare: &str) -> Option<String> {
    let authority = bare.split(['/', '?', '#']).next()?;
    let host = match authority.split_once(':') {
        Some((host, port)) => port.parse::<u16>().ok().map(|_| host)?,
        None => authority,
    };
    let is_host = !host.starts_with(['.', '-']) && !host.contains('@');
    is_host.then(|| host.to_lowercase())
}

/// Such a host seldom has a certificate.
fn is_local(host: &str) -> bool {
    match host.parse() {
        Ok(IpAddr::V4(ip)) => ip.is_loopback() || ip.is_private() || ip.is_unspecified(),
        _ => host == "localhost" || host.ends_with(".localhost") || host.ends_with(".local"),
    }
}

/// Text that stays one value, wherever it stands in an address.
pub fn encoded(text: &str) -> String {
    let url = Url::parse_with_params("data:", [(text, "")]).expect("the scheme is valid");
    // A form's `+` is a space only in a query.
    url.query()
        .unwrap_or_default()
        .trim_end_matches('=')
        .replace('+', "%20")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn heard(written: &str) -> Option<String> {
        let domains = ["dev", "org", "rs", "uk"].map(String::from);
        let signs = [
            ("dot", "."),
            ("slash", "/"),
            ("forward slash", "/"),
            ("colon", ":"),
            ("port", ":"),
        ];
        spoken(
            written,
            &domains,
            &signs.map(|(word, sign)| (word.into(), sign.into())).into(),
        )
    }

    #[test]
    fn addresses_are_read_as_people_say_them() {
        for (written, address) in [
            ("crates.dev", "https://crates.dev"),
            ("docs.rs/Regex", "https://docs.rs/Regex"),
            (
                "bbc dot co Dot uk forward slash news",
                "https://bbc.co.uk/news",
            ),
            ("port dot org", "https://port.org"),
            ("example.org:8443", "https://example.org:8443"),
            ("http://intranet/a?b=c", "http://intranet/a?b=c"),
            ("localhost", "http://localhost"),
            ("localhost:8080", "http://localhost:8080"),
            ("local host:8080", "http://localhost:8080"),
            ("localhost 8080", "http://localhost:8080"),
            ("localhost port 3000", "http://localhost:3000"),
            (
                "local host, port 3,000 slash admin",
                "http://localhost:3000/admin",
            ),
            ("127.0.0.1:8000", "http://127.0.0.1:8000"),
            ("192 dot 168 dot 1 dot 1", "http://192.168.1.1"),
            ("printer.local", "http://printer.local"),
        ] {
            assert_eq!(heard(written).as_deref(), Some(address), "{written}");
        }
    }

    #[test]
    fn other_words_are_no_address() {
        for written in [
            "",
            "notes.txt",
            "3.5",
            "10:30",
            "port 3000",
            "dot org",
            "example dot",
            "my example.org",
            "example.org now",
            "localhost port",
            "localhost port 70000",
            "kim@example.org",
            "file:///a.org",
            "http://",
        ] {
            assert_eq!(heard(written), None, "{written}");
        }
    }

    #[test]
    fn only_web_addresses_pass() {
        for (given, address) in [
            ("Example.org/a b", "https://example.org/a%20b"),
            ("localhost:8080", "http://localhost:8080/"),
        ] {
            assert_eq!(parse(given).unwrap().as_str(), address);
        }
        for other in [
            "file:///etc/passwd",
            "javascript:alert(1)",
            "--help",
            "./a.desktop",
            "/tmp/a.sh",
            "mailto:a@b.c",
            "ssh://a.b",
            "tel:123",
        ] {
            assert_eq!(parse(other), None, "{other}");
        }
    }

    #[test]
    fn a_value_cannot_leave_its_place() {
        assert_eq!(encoded("c++ & é/#?="), "c%2B%2B%20%26%20%C3%A9%2F%23%3F%3D");
    }
}
