mod basis;
mod figures;
mod names;
mod numbers;
mod numeric;
mod quotes;
mod support;
mod tables;
