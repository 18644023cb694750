//! Headless Chromium, driven by the DevTools protocol over a pair of pipes.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

/// Chromium reads commands from descriptor 3 and answers on 4. As root it cannot use its sandbox.
const LAUNCH: &str = r#"exec timeout 300 "${CHROMIUM:-chromium}" --headless --disable-gpu \
    --disable-quic --no-first-run --disable-background-networking --disable-component-update \
    --disable-ipc-flooding-protection \
    --disable-sync --remote-debugging-pipe --window-size=1280,800 --user-data-dir="$0" \
    $([ "$(id -u)" = 0 ] && echo --no-sandbox) 3<&0 4>&1 </dev/null >/dev/null 2>&1"#;

pub struct Browser {
    process: Child,
    commands: ChildStdin,
    answers: BufReader<ChildStdout>,
    session: Value,
    last_id: u64,
    /// What the page reported that no command asked for.
    events: Vec<Value>,
    _profile: TempDir,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let profile = TempDir::new().unwrap();
        let mut process = Command::new("sh")
            .args(["-c", LAUNCH])
            .arg(profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut browser = Self {
            commands: process.stdin.take().unwrap(),
            answers: BufReader::new(process.stdout.take().unwrap()),
            process,
            session: json!(""),
            last_id: 0,
            events: Vec::new(),
            _profile: profile,
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let attach = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = browser.call("Target.attachToTarget", attach)["sessionId"].take();
        for domain in ["Page", "Runtime", "Log", "Network"] {
            browser.call(&format!("{domain}.enable"), json!({}));
        }
        browser.call("Emulation.setFocusEmulationEnabled", json!({"enabled": true}));
        browser.load(page, "");
        browser
    }

    /// Opens another page, at a place in it.
    pub fn load(&mut self, page: &Path, hash: &str) {
        let page = page.display().to_string();
        self.call("Page.navigate", json!({"url": format!("file://{page}{hash}")}));
        self.wait_for(&format!(
            "location.pathname == {page:?} && document.readyState == 'complete'"
        ));
    }

    /// The value of a JavaScript expression in the page.
    pub fn eval(&mut self, expression: &str) -> Value {
        let request = json!({"expression": expression, "returnByValue": true});
        let mut answer = self.call("Runtime.evaluate", request);
        assert!(answer["exceptionDetails"].is_null(), "{expression}: {answer}");
        answer["result"]["value"].take()
    }

    /// The text of each element that a selector matches.
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        let texts = format!("[...document.querySelectorAll({selector:?})].map(e => e.textContent)");
        serde_json::from_value(self.eval(&texts)).unwrap()
    }

    pub fn wait_for(&mut self, condition: &str) {
        for _ in 0..3000 {
            if self.eval(condition) == true {
                return;
            }
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
        panic!("never true: {condition}; {:?}", self.faults());
    }

    /// Runs a statement that changes the address, and waits until the page has drawn the new view.
    pub fn navigate(&mut self, statement: &str) {
        let listen = "addEventListener('hashchange', () => window.arrived = true, {once: true})";
        self.eval(&format!("window.arrived = false; {listen}; {statement}; null"));
        self.wait_for("arrived");
    }

    pub fn go_to(&mut self, hash: &str) {
        self.navigate(&format!("location.hash = {hash:?}"));
    }

    /// Follows the first link that a selector matches and whose text starts so.
    pub fn follow(&mut self, selector: &str, text: &str) {
        let links = format!("[...document.querySelectorAll({selector:?})]");
        let link = format!("{links}.find(link => link.textContent.startsWith({text:?}))");
        self.navigate(&format!("{link}.dispatchEvent(new MouseEvent('click', {{bubbles: true}}))"));
    }

    pub fn resize(&mut self, width: u32) {
        let size = json!({"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", size);
    }

    /// Presses a named key, or types a character.
    pub fn press(&mut self, key: &str) {
        let (code, text) = match key {
            "Tab" => (9, ""),
            "Enter" => (13, "\r"),
            "ArrowLeft" => (37, ""),
            "ArrowDown" => (40, ""),
            _ => (0, key),
        };
        for kind in ["keyDown", "keyUp"] {
            let event =
                json!({"type": kind, "key": key, "text": text, "windowsVirtualKeyCode": code});
            self.call("Input.dispatchKeyEvent", event);
        }
    }

    /// Exceptions, logged complaints, and requests for anything but the page.
    pub fn faults(&self) -> Vec<&Value> {
        let is_fault = |event: &&Value| match event["method"].as_str() {
            Some("Runtime.exceptionThrown" | "Log.entryAdded") => true,
            Some("Network.requestWillBeSent") => event["params"]["type"] != "Document",
            _ => false,
        };
        self.events.iter().filter(is_fault).collect()
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let command = json!({"id": self.last_id, "sessionId": self.session, "method": method, "params": params});
        self.commands.write_all(format!("{command}\0").as_bytes()).unwrap();
        loop {
            let mut bytes = Vec::new();
            self.answers.read_until(0, &mut bytes).unwrap();
            assert_eq!(bytes.pop(), Some(0), "chromium ended; is it installed?");
            let mut message: Value = serde_json::from_slice(&bytes).unwrap();
            if message["id"] == self.last_id {
                assert!(message["error"].is_null(), "{method}: {message}");
                return message["result"].take();
            }
            self.events.push(message);
        }
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.commands.write_all(b"{\"id\":0,\"method\":\"Browser.close\"}\0");
        let _ = self.process.wait();
    }
}
