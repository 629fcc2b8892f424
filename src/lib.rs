pub mod calendar; pub mod disk; pub mod locations; pub mod paths; pub mod phrase; pub mod skills; pub mod transcripts; pub mod words;
pub mod history; pub mod events;
