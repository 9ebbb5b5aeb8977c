//! Runs a search on its own thread, while the calling one hears signals and calls back.
//!
//! The search never waits for the interpreter, so neither a callback nor other threads slow it.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use fewmul::{Cancel, Checked, Error, Solution};
use pyo3::exceptions::{PyStopIteration, PyTypeError};
use pyo3::prelude::*;

use crate::errors::guarded;
use crate::scheme::Scheme;

/// How often signals are checked and progress is passed on.
const INTERVAL: Duration = Duration::from_millis(100);
/// As much as the command line's main thread has.
const STACK_BYTES: usize = 8 << 20;

static LAST_BEST: Mutex<Option<Py<Scheme>>> = Mutex::new(None);

/// How far a search has come. It prints as one line.
#[pyclass(module = "fewmul", frozen)]
pub struct Progress {
    /// The time so far.
    #[pyo3(get)]
    seconds: f64,
    /// The steps so far, in the method's unit.
    #[pyo3(get)]
    steps: u64,
    best: Option<Solution>,
    line: String,
}

impl Progress {
    pub fn new(progress: &fewmul::Progress, best: Option<Solution>, line: String) -> Self {
        Self { seconds: progress.elapsed.as_secs_f64(), steps: progress.work.steps, best, line }
    }
}

#[pymethods]
impl Progress {
    /// The best scheme so far.
    #[getter]
    fn best(&self) -> Option<Scheme> {
        self.best.clone().map(|solution| Checked::from(solution).into())
    }

    fn __repr__(&self) -> String {
        format!("{:.1} s: {}", self.seconds, self.line)
    }
}

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The events that the callback has yet to hear.
pub struct Mailbox<E> {
    events: Mutex<Vec<E>>,
    is_heard: bool,
}

impl<E> Mailbox<E> {
    pub fn send(&self, event: E) {
        self.is_heard.then(|| locked(&self.events).push(event));
    }

    /// Sends an event if none is waiting, or in its place if it `is_news`. Others are not even built.
    pub fn post(&self, is_news: bool, event: impl FnOnce() -> E) {
        if self.is_heard && (is_news || locked(&self.events).is_empty()) {
            let event = event();
            *locked(&self.events) = vec![event];
        }
    }
}

/// Gives the result of `job`, and the exception that cut it short, if any: that of a signal, or
/// one from `callback` other than StopIteration.
pub fn watch<'py, T: Send, E: IntoPyObject<'py> + Send>(
    py: Python<'py>,
    callback: Option<&Bound<'py, PyAny>>,
    job: impl FnOnce(&Cancel, &Mailbox<E>) -> Result<T, Error> + Send,
) -> PyResult<(T, Option<PyErr>)> {
    if callback.is_some_and(|callback| !callback.is_callable()) {
        return Err(PyTypeError::new_err("progress must be a function, such as print"));
    }
    let cancel = &Cancel::default();
    let mailbox = &Mailbox { events: Mutex::new(Vec::new()), is_heard: callback.is_some() };
    let (sender, mut receiver) = mpsc::channel();
    let mut raised = None;
    let result = thread::scope(|scope| {
        let worker = thread::Builder::new().stack_size(STACK_BYTES);
        worker
            .spawn_scoped(scope, move || sender.send(guarded(|| job(cancel, mailbox))).is_ok())?;
        loop {
            let receiver = &mut receiver;
            let answer = py.detach(move || receiver.recv_timeout(INTERVAL));
            let events = std::mem::take(&mut *locked(&mailbox.events));
            let listener = callback.filter(|_| !cancel.is_cancelled());
            let heard = py.check_signals().and_then(|()| {
                let tell = |event| listener.map_or(Ok(()), |call| call.call1((event,)).map(drop));
                events.into_iter().try_for_each(tell)
            });
            if let Err(error) = heard {
                cancel.cancel();
                let error =
                    Some(error).filter(|error| !error.is_instance_of::<PyStopIteration>(py));
                raised = raised.take().or(error);
            }
            match answer {
                Err(RecvTimeoutError::Timeout) => {}
                answer => break answer.expect("the worker always answers"),
            }
        }
    });
    match result {
        Ok(result) => Ok((result, raised)),
        Err(error) => Err(raised.unwrap_or(error)),
    }
}

/// Keeps a search's best scheme for [`last_best`], and raises `error`, if any, with it as `best`.
pub fn keep(
    py: Python<'_>,
    best: Option<Scheme>,
    error: Option<PyErr>,
) -> PyResult<Option<Py<Scheme>>> {
    let best = best.map(|best| Py::new(py, best)).transpose()?;
    *locked(&LAST_BEST) = best.as_ref().map(|best| best.clone_ref(py));
    let Some(error) = error else { return Ok(best) };
    // An exception of the user's may take no attributes or notes, and must still be the one raised.
    let _ = error.value(py).setattr("best", &best);
    if best.is_some() {
        let note = "The best scheme so far is fewmul.last_best(), and this exception's `best`.";
        let _ = error.value(py).call_method1("add_note", (note,));
    }
    Err(error)
}

/// The best scheme of the latest search in this process, however that ended.
#[pyfunction]
pub fn last_best(py: Python<'_>) -> Option<Py<Scheme>> {
    locked(&LAST_BEST).as_ref().map(|best| best.clone_ref(py))
}
