//! The style sheets and scripts, which are part of the binary.

use std::sync::LazyLock;

use axum::http::header;
use axum::response::IntoResponse;

use super::visit::{Reply, Visit};
use crate::contest::refusal::no_such;

pub const STYLE: &str =
    concat!(include_str!("../../assets/pages.css"), include_str!("../../assets/board.css"));
const SCRIPT: &str = "text/javascript; charset=utf-8";
const ASSETS: [(&str, &str, &str); 4] = [
    ("style.css", "text/css; charset=utf-8", STYLE),
    ("pages.js", SCRIPT, include_str!("../../assets/pages.js")),
    ("resolver.js", SCRIPT, include_str!("../../assets/resolver.js")),
    ("icon.svg", "image/svg+xml", include_str!("../../assets/icon.svg")),
];

/// Part of each asset's address, so that browsers may keep it for good.
pub fn version() -> &'static str {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        blake3::hash(ASSETS.map(|asset| asset.2).concat().as_bytes()).to_hex()[..8].into()
    });
    &VERSION
}

pub fn asset(visit: &Visit) -> Reply {
    let found = ASSETS.into_iter().find(|asset| asset.0 == visit.path.text("name"));
    let (_, kind, content) = found.ok_or_else(|| no_such("file"))?;
    let headers =
        [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=31536000, immutable")];
    Ok((headers, content).into_response())
}
