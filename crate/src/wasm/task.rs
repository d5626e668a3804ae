//! Exercises, for the page.

use wasm_bindgen::prelude::*;

use super::to_js;
use crate::session::task;

/// The statements on a task's marked lines.
#[wasm_bindgen(js_name = editableLines, unchecked_return_type = "string[]")]
pub fn editable_lines(text: &str) -> JsValue {
    to_js(&task::editable(text))
}

/// The task with those answers. Throws a `Diagnostic` if one does not fit its line.
#[wasm_bindgen(js_name = fillTask)]
pub fn fill_task(text: &str, answers: Vec<String>) -> Result<String, JsValue> {
    let answers: Vec<_> = answers.iter().map(String::as_str).collect();
    task::fill(text, &answers).map_err(|error| to_js(&error))
}

/// A task's promises, and how many schedules to try against each.
#[wasm_bindgen(js_name = taskPromises, unchecked_return_type = "[[string, string, string][], number]")]
pub fn task_promises(text: &str) -> JsValue {
    to_js(&(task::promises(text), task::SCHEDULES))
}
