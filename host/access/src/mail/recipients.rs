//! Whom a proxy lets a package write to.

use lettre::Address;

use crate::Refusal;

/// Without patterns, anyone.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recipients(Option<Vec<(String, String)>>);

impl Recipients {
    pub fn only(patterns: &[String]) -> Result<Self, String> {
        let parse = |pattern: &String| {
            let (user, domain) = if pattern == "*" { Some(("*", "*")) } else { pattern.split_once('@') }?;
            let valid = |part: &str| !part.is_empty() && part.matches('*').count() <= 1;
            (valid(user) && valid(domain)).then(|| (user.to_lowercase(), domain.to_lowercase()))
        };
        let parsed = patterns.iter().map(|pattern| {
            parse(pattern).ok_or_else(|| format!("`{pattern}` is not like ops@example.com or *@example.com"))
        });
        parsed.collect::<Result<_, _>>().map(|patterns| Self(Some(patterns)))
    }

    pub fn check(&self, address: &Address) -> Result<(), Refusal> {
        let Some(patterns) = &self.0 else { return Ok(()) };
        let listed = |(user, domain): &(String, String)| fits(user, address.user()) && fits(domain, address.domain());
        if patterns.iter().any(listed) {
            return Ok(());
        }
        Err(Refusal::new(format!("mail to {address} is not granted")).cure("add it to `recipients` in the proxy"))
    }
}

fn fits(pattern: &str, text: &str) -> bool {
    let text = text.to_ascii_lowercase();
    let Some((before, after)) = pattern.split_once('*') else { return pattern == text };
    // Some relays forward `a%elsewhere@here` and `elsewhere!a@here`, so a wildcard stands for none of these.
    let wild = text.strip_prefix(before).and_then(|rest| rest.strip_suffix(after));
    wild.is_some_and(|wild| !wild.contains(['@', '%', '!', '"']))
}

#[cfg(test)]
mod tests {
    use super::Recipients;

    #[test]
    fn a_wildcard_stays_within_its_domain() {
        let recipients = Recipients::only(&["*@a.example".into(), "Ops@*.b.example".into()]).unwrap();
        let allowed = |address: &str| recipients.check(&address.parse().unwrap()).is_ok();
        assert!(["x@a.example", "X.y+z@A.Example", "ops@eu.b.example"].into_iter().all(allowed));
        for address in
            ["x@aa.example", "x@a.example.c.example", "x%c.example@a.example", "c.example!x@a.example", "ops@b.example"]
        {
            assert!(!allowed(address), "{address}");
        }
    }

    #[test]
    fn an_empty_list_allows_nobody() {
        assert!(Recipients::only(&[]).unwrap().check(&"x@a.example".parse().unwrap()).is_err());
        assert!(Recipients::only(&["a.example".into()]).is_err());
    }
}
