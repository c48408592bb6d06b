//! Text with `{name}` in it.

use serde_json::Value;

use crate::tools::web_address;

pub enum Part {
    Literal(String),
    Placeholder { name: String, form: Form },
}

/// `{name}`, `{name:json}` or `{name:url}`.
#[derive(Clone, Copy)]
pub enum Form {
    Plain,
    Json,
    Url,
}

impl Form {
    /// `None` for a value that is absent.
    pub fn write(self, value: &Value) -> Option<String> {
        match (self, value) {
            (_, Value::Null) => None,
            (Self::Url, _) => Some(web_address::encoded(&Self::Plain.write(value)?)),
            (Self::Plain, Value::String(text)) => Some(text.clone()),
            _ => Some(value.to_string()),
        }
    }
}

/// The last part is always a literal, which may be empty.
pub fn parse(entry: &str, declared: &dyn Fn(&str) -> bool) -> Result<Vec<Part>, String> {
    let is_name = |text: &str| {
        text.starts_with(char::is_alphabetic)
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "_-".contains(c))
    };
    let mut parts = Vec::new();
    let mut literal = String::new();
    let mut rest = entry;
    while let Some((before, after)) = rest.split_once('{') {
        literal.push_str(before);
        let (inner, beyond) = after.split_once('}').unwrap_or_default();
        let (name, form) = match inner.rsplit_once(':') {
            Some((name, "json")) => (name, Form::Json),
            Some((name, "url")) if declared(name) => (name, Form::Url),
            _ => (inner, Form::Plain),
        };
        if inner.strip_prefix('{').is_some_and(is_name) && beyond.starts_with('}') {
            literal.push_str(inner);
            rest = beyond;
        } else if declared(name) {
            parts
                .extend((!literal.is_empty()).then(|| Part::Literal(std::mem::take(&mut literal))));
            parts.push(Part::Placeholder {
                name: name.into(),
                form,
            });
            rest = beyond;
        } else if is_name(name) && !literal.ends_with(['$', '%']) {
            return Err(format!(
                "{{{name}}} is not one of its parameters; \
                 declare it, or write {{{{{name}}}}} for the braces themselves"
            ));
        } else {
            literal.push('{');
            rest = after;
        }
    }
    parts.push(Part::Literal(literal + rest));
    Ok(parts)
}
