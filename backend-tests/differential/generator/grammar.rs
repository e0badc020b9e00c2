//! Reads `grammar.txt`, which describes its own form.

use std::collections::BTreeMap;

#[derive(Default)]
pub struct Grammar {
    pub classes: BTreeMap<String, Vec<String>>,
    pub rules: BTreeMap<String, Vec<String>>,
}

pub fn parse(text: &str) -> Grammar {
    let (mut grammar, mut heading) = (Grammar::default(), "");
    for line in text.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        if let Some(rule) = line.strip_prefix("  ") {
            let class = grammar.classes.iter().find(|(class, _)| heading.ends_with(*class));
            let instances =
                class.map_or(vec![(heading.into(), rule.into())], |(class, members)| {
                    let instance =
                        |it: &String| (heading.replace(class, it), rule.replace(class, it));
                    members.iter().map(instance).collect()
                });
            for (symbol, rule) in instances {
                grammar.rules.entry(symbol).or_default().push(rule);
            }
        } else if let Some((class, words)) = line.split_once(" = ") {
            let members =
                |word: &str| grammar.classes.get(word).cloned().unwrap_or(vec![word.into()]);
            let members = words.split(' ').flat_map(members).collect();
            grammar.classes.insert(class.into(), members);
        } else {
            heading = line.strip_suffix(':').expect("a heading ends in a colon");
        }
    }
    grammar
}
