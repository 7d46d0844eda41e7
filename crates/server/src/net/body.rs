//! Reads a request's body, up to the limit.

use axum::body::{Body, HttpBody};
use bytes::Bytes;
use http::StatusCode;
use http_body_util::{BodyExt, LengthLimitError, Limited};

use crate::limits::MAX_REQUEST_BYTES;
use crate::problem::Problem;

/// A client that is cut off while it sends never sees why, so this much more is read and dropped.
const MAX_DROPPED_BYTES: usize = 8 * MAX_REQUEST_BYTES;

pub(crate) async fn read_body(mut body: Body) -> Result<Bytes, Problem> {
    let declared = body.size_hint().lower();
    if declared <= MAX_REQUEST_BYTES as u64 {
        match Limited::new(&mut body, MAX_REQUEST_BYTES).collect().await {
            Ok(collected) => return Ok(collected.to_bytes()),
            Err(error) if error.is::<LengthLimitError>() => {}
            Err(error) => return Err(Problem::new(StatusCode::REQUEST_TIMEOUT, "incomplete_body", error.to_string())),
        }
    }
    if declared <= MAX_DROPPED_BYTES as u64 {
        let mut rest = Limited::new(body, MAX_DROPPED_BYTES);
        while let Some(Ok(_)) = rest.frame().await {}
    }
    let message = format!("a request may take {MAX_REQUEST_BYTES} bytes; send less in one call");
    Err(Problem::new(StatusCode::PAYLOAD_TOO_LARGE, "too_large", message))
}
