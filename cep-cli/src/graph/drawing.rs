//! Nodes and edges, in no particular language.

/// Labels are lists of lines of plain text. Ids are plain words that no other drawing has.
pub struct Drawing {
    pub id: String,
    pub title: String,
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
}

pub struct Node {
    pub id: String,
    pub shape: Shape,
    pub label: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Shape {
    /// A run that comes to it goes on along all its edges.
    Junction,
    Place,
    Wait,
    Outcome,
    Window,
}

#[derive(Clone)]
pub struct Edge {
    pub from: String,
    pub to: String,
    pub kind: Move,
    pub label: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Move {
    Take,
    Ignore,
    Proceed,
    Forbid,
    /// From a window to what reads it.
    Read,
}
