//! Chat requests, and what the server at the other end can do.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use reqwest::{Method, RequestBuilder, Response};
use serde_json::{Value, json};

use super::completion::{Assembler, Completion, error_message};
use super::managed::{self, Endpoint};
use super::sse::EventReader;
use crate::config;
use crate::system::health::Reporter;
use crate::system::{http, lock};
use crate::text::{root_cause, summary};

/// The most that one reply may weigh on the wire.
const MAX_RESPONSE: usize = 32 << 20;

const PROBE_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub native_tools: bool,
    /// Tokens in one slot.
    pub context: usize,
    /// `None` on servers other than llama-server.
    pub slots: Option<u64>,
}

#[derive(Default)]
pub struct Chat<'a> {
    pub messages: &'a [Value],
    pub tools: &'a [Value],
    /// A JSON Schema that the reply must follow.
    pub schema: Option<&'a Value>,
    /// Side work, which goes to the auxiliary slot with settings of its own.
    pub aside: Option<Aside>,
}

#[derive(Clone, Copy)]
pub struct Aside {
    pub temperature: f64,
    pub max_tokens: usize,
}

pub struct Client {
    pub settings: config::Llm,
    http: reqwest::Client,
    base: String,
    api_key: Option<String>,
    managed: Option<Endpoint>,
    health: Reporter,
    /// Forgotten after a failure, since the server may come back as another.
    capabilities: Mutex<Option<Capabilities>>,
}

impl Client {
    /// A client for `llm.url`, or for the daemon's own server if there is none.
    pub fn new(settings: config::Llm, own: Option<&Endpoint>, health: Reporter) -> Result<Self, String> {
        let url = settings.url.as_deref().unwrap_or(managed::URL).trim_end_matches('/');
        let base = url.trim_end_matches("/chat/completions").trim_end_matches("/v1").to_owned();
        let managed = own.filter(|_| settings.url.is_none()).cloned();
        let mut http = http::client_for(&base.parse().map_err(|error| format!("llm.url: {error}"))?);
        if let Some(own) = &managed {
            http = http.unix_socket(own.socket.clone());
        }
        // llama-server closes idle connections, and a request that races with that would fail.
        let http = http.pool_max_idle_per_host(0).read_timeout(Duration::from_secs(settings.timeout_secs));
        let http = http.build().map_err(|error| format!("cannot set up HTTP: {}", root_cause(&error)))?;
        Ok(Self { api_key: settings.api_key(), settings, http, base, managed, health, capabilities: Mutex::default() })
    }

    pub fn slot(&self) -> Option<u8> {
        self.settings.slot_id.or(self.managed.as_ref().map(|_| managed::COMMAND_SLOT))
    }

    pub async fn capabilities(&self) -> Result<Capabilities, String> {
        if let Some(endpoint) = &self.managed {
            endpoint.wait(Duration::from_secs(self.settings.timeout_secs)).await?;
        }
        if let Some(known) = *lock(&self.capabilities) {
            return Ok(known);
        }
        let probed = self.probe().await;
        *lock(&self.capabilities) = probed.as_ref().ok().copied();
        self.report(probed.as_ref().err());
        probed
    }

    async fn probe(&self) -> Result<Capabilities, String> {
        let response = self
            .request(Method::GET, "props")
            .timeout(PROBE_TIMEOUT)
            .send()
            .await
            .map_err(|error| self.describe(&error))?;
        // Other servers have no such page, which is no fault. One that is still loading is.
        let props = match response.status().as_u16() {
            503 => return Err(refusal(response).await),
            _ => serde_json::from_slice(&http::read_up_to(response, MAX_RESPONSE).await.unwrap_or_default())
                .unwrap_or(Value::Null),
        };
        let supports = |what: &str| props["chat_template_caps"][what] != false;
        let context = props["default_generation_settings"]["n_ctx"].as_u64().filter(|&tokens| tokens > 0);
        Ok(Capabilities {
            native_tools: supports("supports_tools") && supports("supports_tool_calls"),
            context: context.map_or(self.settings.context_size, |tokens| tokens as usize),
            slots: props["total_slots"].as_u64(),
        })
    }

    /// The daemon's own server reports for itself.
    fn report(&self, fault: Option<&String>) {
        let slots = lock(&self.capabilities).and_then(|known| known.slots);
        match (fault, self.slot().zip(slots)) {
            _ if self.managed.is_some() => {}
            (Some(cause), _) => self.health.degraded(cause),
            (None, Some((slot, slots))) if u64::from(slot) >= slots => {
                self.health.degraded(format!(
                    "llm.slot_id is {slot}, but the server has {slots} slots, counted from 0, and will use another"
                ));
            }
            (None, _) => self.health.ok(self.address()),
        }
    }

    /// Asks for one reply, and passes its text to `on_text` as it arrives. Dropping the future hangs up.
    pub async fn chat<F: Future<Output = ()>>(
        &self,
        chat: Chat<'_>,
        on_text: impl FnMut(String) -> F,
    ) -> Result<Completion, String> {
        let completion = self.exchange(&self.body(&chat), on_text).await;
        if completion.is_err() {
            *lock(&self.capabilities) = None;
        }
        self.report(completion.as_ref().err());
        completion
    }

    /// One whole reply, for side work that nobody listens to as it is written.
    pub async fn complete(&self, chat: Chat<'_>) -> Result<Completion, String> {
        self.capabilities().await?;
        self.chat(chat, |_| std::future::ready(())).await
    }

    /// Fills the slot's cache. A failure is not reported, since the next real request will meet it too.
    pub async fn prefill(&self, chat: Chat<'_>) -> bool {
        // A schema is no part of the prompt, and takes time to compile.
        let mut body = self.body(&Chat { schema: None, ..chat });
        body["max_tokens"] = json!(1);
        self.exchange(&body, |_| std::future::ready(())).await.is_ok()
    }

    fn body(&self, chat: &Chat<'_>) -> Value {
        let settings = &self.settings;
        let mut body = json!({
            "messages": chat.messages,
            "stream": settings.stream,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "max_tokens": settings.max_tokens,
            "stop": settings.stop,
            "chat_template_kwargs": { "enable_thinking": false },
        });
        if let Some(model) = settings.model.as_ref().filter(|_| self.managed.is_none()) {
            body["model"] = json!(model);
        }
        if let Some(Aside { temperature, max_tokens }) = chat.aside {
            (body["temperature"], body["max_tokens"]) = (json!(temperature), json!(max_tokens));
        }
        let aux_slot = settings.aux_slot_id.or(self.managed.as_ref().map(|_| managed::AUX_SLOT));
        if let Some(slot) = if chat.aside.is_some() { aux_slot } else { self.slot() } {
            body["id_slot"] = json!(slot);
            body["cache_prompt"] = json!(true);
        }
        if settings.stream {
            body["stream_options"] = json!({ "include_usage": true });
        }
        if !chat.tools.is_empty() {
            body["tools"] = json!(chat.tools);
            body["tool_choice"] = json!("auto");
        }
        if let Some(schema) = chat.schema {
            body["response_format"] =
                json!({ "type": "json_schema", "json_schema": { "name": "answer", "schema": schema } });
        }
        body
    }

    async fn exchange<F: Future<Output = ()>>(
        &self,
        body: &Value,
        mut on_text: impl FnMut(String) -> F,
    ) -> Result<Completion, String> {
        let mut response = self
            .request(Method::POST, "v1/chat/completions")
            .json(body)
            .send()
            .await
            .map_err(|error| self.describe(&error))?;
        if !response.status().is_success() {
            return Err(refusal(response).await);
        }
        let is_json =
            response.headers().get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"));
        let mut assembler = Assembler::default();
        if is_json || body["stream"] == false {
            on_text(
                assembler
                    .push(&http::read_up_to(response, MAX_RESPONSE).await.map_err(|error| self.describe(&error))?)?,
            )
            .await;
            return assembler.finish();
        }
        let (mut reader, mut received) = (EventReader::default(), 0);
        let mut last_event = Instant::now();
        loop {
            let chunk = response.chunk().await.map_err(|error| self.describe(&error))?;
            // Pings keep a connection alive, and show no progress.
            if last_event.elapsed().as_secs() > self.settings.timeout_secs {
                return Err(self.too_slow());
            }
            // The blank line completes a last event that the server left open.
            let bytes = chunk.as_deref().unwrap_or(b"\n\n");
            received += bytes.len();
            if received > MAX_RESPONSE {
                return Err("the server's answer is larger than 32 MiB".into());
            }
            for event in reader.push(bytes) {
                last_event = Instant::now();
                if event == "[DONE]" {
                    return assembler.finish();
                }
                on_text(assembler.push(event.as_bytes())?).await;
            }
            if chunk.is_none() {
                return assembler.finish();
            }
        }
    }

    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let request = self.http.request(method, format!("{}/{path}", self.base));
        match &self.api_key {
            Some(key) => request.bearer_auth(key),
            None => request,
        }
    }

    /// Where the server is, without any password in its URL.
    fn address(&self) -> String {
        let url = reqwest::Url::parse(&self.base).ok().filter(|_| self.managed.is_none());
        url.map_or("the daemon's llama-server".into(), |url| url.origin().ascii_serialization())
    }

    fn too_slow(&self) -> String {
        format!("{} did not answer in time; its slot may be busy, or llm.timeout_secs too low", self.address())
    }

    fn describe(&self, error: &reqwest::Error) -> String {
        let (address, cause) = (self.address(), root_cause(error));
        if error.is_connect() {
            format!("cannot reach {address} ({cause}); start the server, or correct llm.url")
        } else if error.is_timeout() {
            self.too_slow()
        } else {
            format!("the connection to {address} broke ({cause})")
        }
    }
}

async fn refusal(response: Response) -> String {
    let status = response.status();
    let body = http::read_up_to(response, MAX_RESPONSE).await.unwrap_or_default();
    let message = serde_json::from_slice(&body).ok().as_ref().and_then(error_message);
    let advice = if status == 401 { "; put the key in the variable that llm.api_key_env names" } else { "" };
    format!(
        "the server answered {status}: {}{advice}",
        summary(&message.unwrap_or_else(|| String::from_utf8_lossy(&body).into()), 400)
    )
}
