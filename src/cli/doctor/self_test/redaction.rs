//! Removes personal data from error messages. They are the only text in the self-test's report that can have any,
//! because a driver or the system may quote a path in them.

/// The environment variables in which the systems keep the names of the user and of the machine.
const NAME_VARIABLES: [&str; 6] = ["USER", "LOGNAME", "USERNAME", "HOSTNAME", "COMPUTERNAME", "USERDOMAIN"];
/// A message is cut to this many characters, since a driver's error can quote a whole shader.
const MAX_LENGTH: usize = 600;

pub struct Redactor {
    /// The home folder and the working directory. They are replaced whole, because they may contain spaces.
    folders: Vec<String>,
    names: Vec<String>,
}

impl Redactor {
    pub fn for_this_user() -> Self {
        let folders = [std::env::current_dir().ok(), std::env::home_dir()];
        let folders = folders.iter().flatten().filter(|folder| folder.parent().is_some());
        let names = NAME_VARIABLES
            .iter()
            .filter_map(|variable| std::env::var(variable).ok());
        Self {
            folders: folders.map(|folder| folder.to_string_lossy().into_owned()).collect(),
            names: names.collect(),
        }
    }

    /// Returns `message` on one line, with `<path>` for each path and `<name>` for each word that is a personal name.
    pub fn redact(&self, message: &str) -> String {
        let mut message = message.to_owned();
        for folder in &self.folders {
            message = message.replace(folder, "/");
        }
        let words: Vec<_> = message.split_whitespace().map(|word| self.redact_word(word)).collect();
        words.join(" ").chars().take(MAX_LENGTH).collect()
    }

    fn redact_word<'a>(&self, word: &'a str) -> &'a str {
        let letters = |text: &str| text.trim_matches(|end: char| !end.is_alphanumeric()).to_lowercase();
        let bare_word = letters(word);
        let mut name_parts = self.names.iter().flat_map(|name| name.split_whitespace());
        if word.contains(['/', '\\']) {
            "<path>"
        } else if !bare_word.is_empty() && name_parts.any(|part| letters(part) == bare_word) {
            "<name>"
        } else {
            word
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_and_names_go_and_the_rest_stays() {
        let redactor = Redactor {
            folders: vec![r"C:\Users\Ada King Byron".into()],
            names: vec!["Ada King".into(), "engine-1".into(), String::new()],
        };
        let message = "FXC: C:\\Users\\Ada King Byron\\a.hlsl(3): error X3511,\n in /tmp/x for \"ada\" on ENGINE-1; \
            the adapter - Radeon";
        assert_eq!(
            redactor.redact(message),
            "FXC: <path> error X3511, in <path> for <name> on <name> the adapter - Radeon"
        );
    }
}
