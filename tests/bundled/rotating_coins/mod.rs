mod interactor;
mod known_answers;
mod model;
