//! A connection to a server, on a thread of its own, since any statement may wait for ever.
//!
//! It uses `tokio-postgres` itself. The blocking `postgres` crate on top of that reports a closed
//! connection ahead of a FATAL that arrived with the close, and so loses the message.

use std::future::poll_fn;
use std::path::Path;
use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::{Arc, Mutex, OnceLock, mpsc};
use std::thread;

use tokio::runtime;
use tokio_postgres::error::{DbError, Severity};
use tokio_postgres::{AsyncMessage, Client, Config, Error, NoTls, SimpleQueryMessage};

use super::sandbox::SUPERUSER;
use super::trouble::{Result, Trouble};

pub type Row = Vec<Option<String>>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Ok,
    Warned,
    Failed,
    Disconnected,
}

pub struct Answer {
    pub ending: Ending,
    /// The WARNING, ERROR or FATAL text, a space and its DETAIL.
    pub message: Option<String>,
    pub rows: Vec<Row>,
}

impl Answer {
    pub fn cut_off(message: Option<String>) -> Self {
        Self { ending: Ending::Disconnected, message, rows: Vec::new() }
    }

    pub fn is_success(&self) -> bool {
        matches!(self.ending, Ending::Ok | Ending::Warned)
    }

    pub fn field(&self, column: usize) -> Option<&str> {
        self.rows.first()?.get(column)?.as_deref()
    }
}

/// Where the answer to a statement will appear.
pub type Reply = Arc<OnceLock<Answer>>;

pub struct Connection {
    requests: mpsc::Sender<(Vec<String>, Reply)>,
    backend: Arc<AtomicI32>,
}

impl Connection {
    /// It connects for its first statement, and again after losing the server.
    pub fn new(socket_directory: &Path, password: &str, options: &str) -> Self {
        let (requests, inbox) = mpsc::channel::<(Vec<String>, Reply)>();
        let mut worker = Worker {
            config: Config::new(),
            client: None,
            backend: Arc::default(),
            warning: Arc::default(),
        };
        let backend = worker.backend.clone();
        worker.config.host_path(socket_directory).user(SUPERUSER).password(password);
        worker.config.dbname("postgres").options(options);
        thread::spawn(move || {
            let runtime = runtime::Builder::new_current_thread().enable_all().build();
            for (queries, reply) in inbox {
                let _ = reply.set(match &runtime {
                    Ok(runtime) => runtime.block_on(worker.answer(&queries)),
                    Err(error) => {
                        Answer::cut_off(Some(format!("walscope cannot connect: {error}")))
                    }
                });
            }
            if let (Ok(runtime), Some(_)) = (runtime, worker.client.take()) {
                // Lets it say goodbye, or the server would log an unexpected end.
                runtime.block_on(tokio::task::yield_now());
            }
        });
        Self { requests, backend }
    }

    /// Runs the queries in order, up to the first that fails. Their rows are joined.
    pub fn send(&self, queries: Vec<String>) -> Reply {
        let reply = Reply::default();
        self.requests.send((queries, reply.clone())).expect("the worker outlives its sender");
        reply
    }

    /// The process that serves it, or 0.
    pub fn backend(&self) -> i32 {
        self.backend.load(Ordering::Relaxed)
    }
}

struct Worker {
    config: Config,
    client: Option<Client>,
    backend: Arc<AtomicI32>,
    warning: Arc<Mutex<Option<String>>>,
}

impl Worker {
    async fn answer(&mut self, queries: &[String]) -> Answer {
        let mut rows = Vec::new();
        let result = self.run(queries, &mut rows).await;
        let warning = self.take_warning();
        let Err(error) = result else {
            let ending = if warning.is_some() { Ending::Warned } else { Ending::Ok };
            return Answer { ending, message: warning, rows };
        };
        let error = error.as_db_error();
        let survived = error.is_some_and(|error| error.parsed_severity() == Some(Severity::Error));
        if let Some(client) = self.client.as_mut().filter(|_| survived) {
            // Leaves a failed transaction block. A bare ROLLBACK would log a warning outside one.
            if client.batch_execute("SELECT").await.is_err() {
                let _ = client.batch_execute("ROLLBACK").await;
            }
        } else {
            self.client = None;
            self.backend.store(0, Ordering::Relaxed);
        }
        let ending = if survived { Ending::Failed } else { Ending::Disconnected };
        Answer { ending, message: error.map(words_of).or(warning), rows }
    }

    async fn run(
        &mut self,
        queries: &[String],
        rows: &mut Vec<Row>,
    ) -> std::result::Result<(), Error> {
        // A connection that was closed while idle is no concern of the next statement.
        let client = match self.client.take() {
            Some(client) if client.batch_execute("").await.is_ok() => client,
            _ => {
                self.take_warning();
                self.connect().await?
            }
        };
        let client = self.client.insert(client);
        for query in queries {
            for message in client.simple_query(query).await? {
                if let SimpleQueryMessage::Row(row) = message {
                    rows.push((0..row.len()).map(|at| row.get(at).map(str::to_owned)).collect());
                }
            }
        }
        Ok(())
    }

    async fn connect(&self) -> std::result::Result<Client, Error> {
        let (client, mut socket) = self.config.connect(NoTls).await?;
        let warning = self.warning.clone();
        tokio::spawn(async move {
            while let Some(Ok(message)) = poll_fn(|context| socket.poll_message(context)).await {
                if let AsyncMessage::Notice(notice) = message
                    && notice.parsed_severity() == Some(Severity::Warning)
                {
                    *warning.lock().expect("no holder panics") = Some(words_of(&notice));
                }
            }
        });
        let pid = client.query_one("SELECT pg_backend_pid()", &[]).await?.get(0);
        self.backend.store(pid, Ordering::Relaxed);
        Ok(client)
    }

    fn take_warning(&self) -> Option<String> {
        self.warning.lock().expect("no holder panics").take()
    }
}

fn words_of(error: &DbError) -> String {
    match error.detail() {
        Some(detail) => format!("{} {detail}", error.message()),
        None => error.message().to_owned(),
    }
}

/// The only way for a scenario's text into SQL.
pub fn text_literal(text: &str) -> Result<String> {
    check_text(text).map(postgres_protocol::escape::escape_literal)
}

pub fn check_text(text: &str) -> Result<&str> {
    if text.contains('\0') {
        return Err(Trouble::Unsupported("PostgreSQL's text cannot hold a zero byte".into()));
    }
    Ok(text)
}

/// The only way for a scenario's keys and values into SQL.
pub fn bytes_literal(bytes: &[u8]) -> String {
    let hex: String = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    format!("decode('{hex}', 'hex')")
}

/// Reads what `encode(..., 'hex')` wrote.
pub fn from_hex(hex: &str) -> Vec<u8> {
    let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    (0..hex.len()).step_by(2).filter_map(byte).collect()
}
