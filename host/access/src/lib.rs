//! Grants, proxies, and the folders, HTTP, databases and mail behind them.
