//! A site's pages and its API. Pages are rendered here, and all assets are in the binary.
//!
//! A [`Site`] has what its contests share, and an [`App`] for each one that is open.
//!
//! `routes` lists every path with its handler and the role that it requires. A page's handler takes
//! a `RequestContext`, and renders a template from `templates/web` into the `layout`.

mod accounts_in_memory;
mod actions;
mod admin;
mod api;
mod app;
mod arrivals;
mod assets;
mod auth;
mod balloon_cache;
mod blocking;
mod board;
mod board_access;
mod board_cache;
mod board_pages;
mod board_table;
mod clarifications;
mod class_files;
mod compressed_body;
mod connections;
mod editorial;
mod editorial_content;
mod explaining;
mod explanations;
mod feed_hub;
mod form;
mod form_token;
mod headers;
mod health;
mod hosting;
mod hosting_state;
mod housekeeping;
mod jury;
mod last_comparison;
mod latest;
mod layout;
mod live;
mod login;
mod login_limits;
mod messages;
mod metrics;
mod middleware;
mod outputs;
mod own_clock;
mod own_password;
mod own_results;
mod pager;
mod paths;
mod printer;
mod printing;
mod problems;
mod rankings;
mod record_alerts;
mod render;
mod rendered_board;
mod request;
mod response;
mod routes;
mod samples;
mod server;
mod session;
mod shared;
mod site;
mod site_pages;
mod statement;
mod status;
mod submissions;
mod submit;
mod test_files;
mod translations;
mod upkeep;
mod upload_form;
mod widgets;

pub use accounts_in_memory::PendingImport;
pub use app::App;
pub use hosting::StartReport;
pub use server::{Listeners, serve};
pub use shared::Shared;
pub use site::Site;
