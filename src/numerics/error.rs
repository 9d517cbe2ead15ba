//! Everything that can go wrong, each with its remedy.

/// Why a computation was refused or stopped.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error("the data are {rows} x {columns}: give at least one mixture of two variables")]
    Empty { rows: usize, columns: usize },

    #[error(
        "the value at row {row}, column {column} (counting from 0) is {value}: \
         correct it, or mask it so that the variable is left out"
    )]
    NotFinite { row: usize, column: usize, value: f64 },

    #[error("every row is constant, so there is nothing to separate: give one mixture per row")]
    Constant,

    #[error("{requested} components exceed the rank of the data, {rank}: ask for at most {rank}")]
    AboveRank { requested: usize, rank: usize },

    #[error(
        "block {block} has rank {rank}, too low for {requested} components: \
         lower max_components to {rank}, or use fewer blocks"
    )]
    BlockRank { block: usize, requested: usize, rank: usize },

    #[error(
        "JADE is limited to {limit} components, because the memory for its cumulants grows with \
         the fourth power of the order, and {requested} were asked for: \
         ask for fewer, or use algorithm=\"fastica\" or \"infomax\""
    )]
    OrderTooLarge { requested: usize, limit: usize },

    #[error(
        "the data are {rows} x {columns}, and the shorter side is limited to {limit}: \
         bin the variables or take a subset of the samples"
    )]
    TooLarge { rows: usize, columns: usize, limit: usize },

    #[error("{0}")]
    Argument(String),

    #[error("{0} failed numerically: ask for fewer components, or rescale the data")]
    Numerical(&'static str),

    #[error(
        "{} MB more memory is needed, and is not to be had: \
         ask for fewer components or threads, use fewer data, or raise the memory limit",
        bytes >> 20
    )]
    OutOfMemory { bytes: usize },

    #[error("interrupted")]
    Interrupted,
}

/// The result of every fallible function in this crate.
pub type Result<T> = std::result::Result<T, Error>;

/// Refuses an argument unless `condition` holds.
pub(crate) fn require(condition: bool, message: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::Argument(message.to_owned())) }
}
