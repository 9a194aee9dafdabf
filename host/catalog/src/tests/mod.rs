mod addresses;
mod outages;
mod ownership;
mod portability;
mod runs;
