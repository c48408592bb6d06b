//! Opening applications and web pages.

use serde_json::json;
use stt_common::desktop::apps::{Catalogue, OpenError};
use stt_common::desktop::{first_installed, launch};
use stt_common::system::blocking;
use stt_common::text::summary;
use stt_protocol::Cost;

use super::web_address;
use crate::gate::tool::{Approved, Asks, Concern, Done, Tool};
use crate::language::replies::{Replies, say};

/// Its place in `tools.search_url`.
const QUERY: &str = "{query}";

pub fn tools(catalogue: &Catalogue, search_url: &str) -> Result<Vec<Tool>, String> {
    if !search_url.contains(QUERY) || search_address(search_url, "word").is_none() {
        return Err(format!(
            "tools.search_url must be an http or https address with {QUERY} in it, \
             such as \"https://duckduckgo.com/?q={QUERY}\""
        ));
    }
    let text = json!({ "type": "string", "minLength": 1 });
    let installed = catalogue.clone();
    let any_app = move || {
        let catalogue = installed.clone();
        blocking(move || {
            if catalogue.apps().is_empty() {
                Err("no application has a desktop entry".into())
            } else {
                Ok(())
            }
        })
    };
    Ok(vec![
        Tool::new("app_open", "Open an application", catalogue, open_app)
            .required("name", text.clone())
            .mutating()
            .cost(Cost::External)
            .needs(any_app),
        Tool::new(
            "url_open",
            "Open a web address in the browser",
            &(),
            open_url,
        )
        .required("url", text.clone())
        .mutating()
        .asks(Asks::ForModels)
        .cost(Cost::External)
        .inspects(|args| {
            let is_unfit = web_address::parse(args["url"].as_str()?).is_none();
            is_unfit.then(|| Concern::Unfit(say!(Replies::default(), "url-unfit")))
        })
        .needs(opener),
        Tool::new(
            "web_search",
            "Search the web in the browser",
            &search_url.to_owned(),
            search,
        )
        .required("query", text)
        .mutating()
        .asks(Asks::ForModels)
        .cost(Cost::External)
        .needs(opener),
    ])
}

pub async fn opener() -> Result<(), String> {
    first_installed(&["xdg-open"])
        .map(drop)
        .ok_or("xdg-open is not installed".into())
}

/// Hands an address or a folder to the user's application for it.
pub async fn show(target: &str) -> Result<(), String> {
    launch::detached(&["xdg-open".into(), target.into()], None).await
}

async fn open_app(catalogue: Catalogue, call: Approved) -> Done {
    let replies = call.replies();
    let spoken = call.text("name");
    match catalogue.open(spoken).await {
        Ok(name) => Ok(say!(replies, "app-started", name = name).into()),
        Err(OpenError::NotInstalled) => Err(say!(replies, "app-unknown", name = spoken)),
        Err(OpenError::NeedsTerminal(name)) => {
            Err(say!(replies, "app-needs-terminal", name = name))
        }
        Err(OpenError::Failed(cause)) => Err(cause),
    }
}

async fn open_url((): (), call: Approved) -> Done {
    let replies = call.replies();
    let url = web_address::parse(call.text("url")).ok_or_else(|| say!(replies, "url-unfit"))?;
    show(url.as_str()).await?;
    let host = url.host_str().unwrap_or_default();
    Ok(say!(replies, "url-sent", host = host).into())
}

fn search_address(template: &str, query: &str) -> Option<String> {
    let filled = template.replace(QUERY, &web_address::encoded(query));
    web_address::parse(&filled).map(String::from)
}

async fn search(template: String, call: Approved) -> Done {
    let replies = call.replies();
    let query = call
        .optional_text("query")
        .ok_or_else(|| say!(replies, "search-empty"))?;
    let address = search_address(&template, query).ok_or_else(|| say!(replies, "url-unfit"))?;
    show(&address).await?;
    Ok(say!(replies, "search-sent", query = summary(query, 200)).into())
}
