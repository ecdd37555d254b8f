mod checker;
mod model;
mod strength;
