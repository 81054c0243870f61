package tools

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// privateNames are the files and folders that hold credentials, and our own
// scratch files. A pattern is in lower case, and matches at any depth.
var privateNames = []string{
	// Environment files
	".env", ".env.*", ".env-*", ".env_*", "*.env", ".envrc", ".dev.vars", ".secrets",
	"secrets.toml", "secrets.json", "secrets.yaml", "secrets.yml", "credentials.json", "client_secret*.json",
	// Version control
	"*.git/config", "*.git/config.*", "*.git/credentials", "*.git/modules", "*.git/logs", "*.git/fetch_head", // a remote's URL may hold a token
	".gitconfig", ".git-credentials", ".config/git/credentials",
	".hg/hgrc", ".subversion", ".config/gh", ".config/hub",
	// Logins of package managers, databases and other clients
	".netrc", "_netrc", ".authinfo", ".npmrc", ".yarnrc.yml", ".pypirc", ".gem/credentials", ".cargo/credentials*", ".m2/settings.xml",
	".gradle/gradle.properties", ".composer/auth.json", ".pgpass", ".my.cnf", ".htpasswd", ".vault-token", ".huggingface", "huggingface/token",
	".credentials.json", ".codex/auth.json", ".bash_history", ".zsh_history",
	// Private keys. Those in PEM are also known by their content
	".ssh", ".gnupg", "id_rsa", "id_dsa", "id_ecdsa", "id_ecdsa_sk", "id_ed25519", "id_ed25519_sk", "*.ppk", "*.p12", "*.pfx", "*.jks", "*.keystore", "*.kdbx",
	// Clouds
	".azure/*.json", ".azure/*.bin", ".azure/credentials", // the folder also holds pipelines
	".aws", ".gcloud", ".config/gcloud", "application_default_credentials.json", ".oci", ".kube", "kubeconfig", ".docker/config.json",
	".dockercfg", ".s3cfg", ".boto", "rclone.conf", ".terraformrc", ".terraform.d", "*.tfstate",
	// Ours
	".worthit-*", "*.jsonl.lock",
}

var (
	// A name such as .env.example or .env.d.ts describes a file, and holds no key.
	templateName = regexp.MustCompile(`(^|\.)(example|sample|template|dist)(\.|$)|\.d\.ts$`)
	// A copy such as prod.env.bak is as private as the file.
	backupSuffix = regexp.MustCompile(`(\.(bak|backup|old|orig|save|swp)|~)$`)
)

// privateName reports whether a slash-separated path is, or is inside, one of privateNames.
func privateName(name string) bool {
	parts := strings.Split(strings.ToLower(name), "/")
	for i, part := range parts {
		parts[i] = backupSuffix.ReplaceAllString(part, "")
		if slices.ContainsFunc(namePatterns, func(p []string) bool { return endsWith(parts[:i+1], p) }) && !templateName.MatchString(part) {
			return true
		}
	}
	return false
}

var namePatterns = func() (patterns [][]string) {
	for _, name := range privateNames {
		patterns = append(patterns, strings.Split(name, "/"))
	}
	return patterns
}()

// endsWith reports whether the last parts of a path match a pattern's, each of
// which may have one star.
func endsWith(parts, pattern []string) bool {
	return len(parts) >= len(pattern) && slices.EqualFunc(parts[len(parts)-len(pattern):], pattern, func(part, want string) bool {
		start, end, star := strings.Cut(want, "*")
		return part == want || star && strings.HasPrefix(part, start) && strings.HasSuffix(part[len(start):], end)
	})
}

// A signature tells a kind of file by its start, which has one of the first
// characters if any are given, and all the words, and matches the pattern if there is one.
type signature struct {
	first   string
	words   []string
	pattern *regexp.Regexp
}

func (s signature) matches(head []byte) bool {
	return len(head) > 0 && (s.first == "" || strings.IndexByte(s.first, head[0]) >= 0) &&
		!slices.ContainsFunc(s.words, func(word string) bool { return !bytes.Contains(head, []byte(word)) }) &&
		(s.pattern == nil || s.pattern.Match(head))
}

var privateKey = signature{"", []string{"PRIVATE KEY"}, regexp.MustCompile(`-----BEGIN [A-Z0-9 ]*PRIVATE KEY( BLOCK)?-----(\s|\\[rn])+[A-Za-z0-9+/]{4}`)}

// outputs are what we write, which holds the answers.
// JSON is known by its keys, since another writer may space and order them in any way.
var outputs = []signature{
	{"{[", []string{`"settings"`, `"digest"`, `"arms"`, `"repeats"`}, nil}, // a ledger
	{"{[", []string{`"block"`, `"repeat"`, `"arm"`, `"latency_ms"`}, nil},  // its attempts alone
	{"{[", []string{`"spent_at_least"`, `"spent_usd"`}, nil},               // the JSON report
	{"{[", []string{`"prefix_missing"`, `"extracted"`}, nil},               // grade's output
	{"<", []string{"<testsuite", `name="worthit`}, nil},
	{"<", []string{"img-src data:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"}, nil},
	// The text and Markdown reports, but not a page that quotes one as code
	{"", []string{"concurrency", "Spent"}, regexp.MustCompile("\\A[^`]*\\stasks?\\s+from\\s[^`]*\\s(round|repeat)s?,\\s+concurrency\\s+\\d")},
	// A log of a run, which may start with remarks on the tasks or the config
	{"", []string{"running the agent with no proxy"}, regexp.MustCompile("\\A([^`]*\n)?running the agent with no proxy")},
	{"", []string{"using the demo model:"}, regexp.MustCompile("\\A([^`]*\n)?using the demo model:")},
	{"", []string{"using ", " through ", " at http"}, regexp.MustCompile("\\A([^`]*\n)?using \\S+ through \\S+ at http\\S+( \\(.*\\))?\r?\n")},
}

// A file is told by its first headSize bytes. With sorted keys, a ledger's or a
// report's arms come before the keys that tell it, and may be as long as longHeadSize.
const (
	headSize     = 64 << 10
	longHeadSize = 4 << 20
)

// privateContent reports whether a file that starts with head is a private key, or an output of ours.
func privateContent(head []byte) bool { return IsOutput(head) || privateKey.matches(head) }

// IsOutput reports whether a file that starts with head is a ledger, a report or a log of ours.
func IsOutput(head []byte) bool {
	head = trimStart(head)
	return hasCSVHeader(head) || slices.ContainsFunc(outputs, func(s signature) bool { return s.matches(head) })
}

// hasCSVHeader looks near the top for the CSV report's header. A spreadsheet may
// have put a title above it, and changed the order and the spelling of its columns.
func hasCSVHeader(head []byte) bool {
	top := strings.ToLower(string(head[:min(len(head), 2048)]))
	if !strings.Contains(top, "extracted") {
		return false
	}
	for line := range strings.Lines(strings.NewReplacer(`", "`, "", // else a list in a program would count
		"_", "", " ", "", "-", "", `"`, "").Replace(top)) {
		cells := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;|\t\r\n", r) })
		if slices.Contains(cells, "outcome") && slices.Contains(cells, "extracted") && slices.Contains(cells, "prefixmissing") {
			return true
		}
	}
	return false
}

func trimStart(head []byte) []byte { return bytes.TrimLeft(head, "\ufeff \t\r\n") }
