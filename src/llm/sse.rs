//! Server-sent events, from bytes that may be split anywhere.

#[derive(Default)]
pub struct EventReader {
    line: Vec<u8>,
    data: Vec<String>,
}

impl EventReader {
    /// The `data` of each event that these bytes complete.
    pub fn push(&mut self, bytes: &[u8]) -> Vec<String> {
        let mut events = Vec::new();
        for part in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend(part);
            if !part.ends_with(b"\n") {
                break;
            }
            let line = String::from_utf8_lossy(self.line.trim_ascii());
            if let Some(data) = line.strip_prefix("data:") {
                self.data.push(data.trim_start().to_owned());
            } else if line.is_empty() && !self.data.is_empty() {
                events.push(std::mem::take(&mut self.data).join("\n"));
            }
            self.line.clear();
        }
        events
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_split_gives_the_same_events() {
        let stream =
            ": ping\n\ndata: {\"a\":\"é🙂\"}\r\n\r\nevent: x\ndata:1\ndata: 2\n\ndata: [DONE]\n\ndata: cut".as_bytes();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let (mut reader, mut rest, mut events) = (EventReader::default(), stream, Vec::new());
            while !rest.is_empty() {
                let (part, later) = rest.split_at(random.usize(1..=rest.len().min(9)));
                events.extend(reader.push(part));
                rest = later;
            }
            assert_eq!(events, ["{\"a\":\"é🙂\"}", "1\n2", "[DONE]"]);
        }
    }
}
