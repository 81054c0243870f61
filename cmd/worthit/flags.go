package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"worthit/internal/plain"
)

// A flagSet is a command's flags, in the groups and order of its help.
type flagSet struct {
	set   *pflag.FlagSet
	flags []*flag
	group string  // for the flags added next
	given []given // on the command line, in order

	shortHelp string // what --help prints, if not the same as --help-all
}

type given struct{ name, value string }

// A flag is a pflag.Value that parses its own text, because pflag's numbers
// read 010 as 8 and take NaN.
type flag struct {
	name, arg, usage, group string
	parse                   func(string) error
	many                    bool // it may be given more than once
	list                    bool // its one value is a list with commas
	path                    bool // in a config file it is relative to that file
}

func (f *flag) Set(value string) error { return f.parse(value) }
func (f *flag) String() string         { return "" }
func (f *flag) Type() string           { return f.arg }

// helpAll is the flag that asks for every flag. No config file can set it, so it is not in flagSet.flags.
const helpAll = "help-all"

func newFlagSet() *flagSet {
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	set.SetOutput(io.Discard)
	set.Usage = func() {}
	set.Bool(helpAll, false, "")
	return &flagSet{set: set, group: "Flags"}
}

// add declares "--name ARG". A flag with no ARG is a switch.
func (fs *flagSet) add(name, arg, usage string, parse func(string) error) *flag {
	f := &flag{name: name, arg: arg, usage: usage, group: fs.group, parse: parse}
	fs.flags = append(fs.flags, f)
	if declared := fs.set.VarPF(f, name, "", usage); arg == "" {
		declared.NoOptDefVal = "true"
	}
	return f
}

func (fs *flagSet) lookup(name string) *flag {
	if i := slices.IndexFunc(fs.flags, func(f *flag) bool { return f.name == name }); i >= 0 {
		return fs.flags[i]
	}
	return nil
}

func (fs *flagSet) has(name string) bool {
	return slices.ContainsFunc(fs.given, func(g given) bool { return g.name == name })
}

// overridden warns of each flag that takes one value and was given several. It shows none, since one may hold a key.
func (fs *flagSet) overridden() (warnings []string) {
	for _, f := range fs.flags {
		var values []string
		for _, g := range fs.given {
			if g.name == f.name && !slices.Contains(values, g.value) {
				values = append(values, g.value)
			}
		}
		if len(values) < 2 || f.many {
			continue
		}
		warning := fmt.Sprintf("warning: --%s is given %d values, and only the last is used", f.name, len(values))
		if f.list {
			warning += "; to use them all, join them with commas"
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

// parse is [flagSet.parse] for one of the app's commands.
func (a *app) parse(fs *flagSet, args []string, help string) ([]string, error) {
	rest, err := fs.parse(args, a.stdout, help)
	for _, warning := range fs.overridden() {
		a.notify(warning)
	}
	return rest, err
}

// unknown is the hint for a name that is no flag.
func (fs *flagSet) unknown(name, dashes, otherwise string) string {
	var names []string
	for _, f := range fs.flags {
		names = append(names, f.name)
	}
	if dashes != "" { // on the command line, not in a config file
		names = append(names, "help", helpAll)
	}
	return suggest(name, names, dashes, otherwise)
}

// parse reads the command line and returns its other arguments. help is the text
// that --help-all prints before the flags.
func (fs *flagSet) parse(args []string, w io.Writer, help string) ([]string, error) {
	var bad error
	err := fs.set.ParseAll(args, func(f *pflag.Flag, value string) error {
		name, _, _ := strings.Cut(strings.TrimPrefix(value, "--"), "=")
		if f.Name == helpAll {
			fs.shortHelp, bad = "", pflag.ErrHelp
		} else if strings.HasPrefix(value, "--") && (fs.set.Lookup(name) != nil || name == "help") {
			bad = fmt.Errorf("--%s needs a value, and the next word is the flag --%s", f.Name, name)
		} else if err := f.Value.Set(value); err != nil {
			bad = fmt.Errorf("--%s: %w", f.Name, err)
		}
		fs.given = append(fs.given, given{f.Name, value})
		return bad
	})
	if errors.Is(err, pflag.ErrHelp) {
		fmt.Fprint(w, cmp.Or(fs.shortHelp, help+fs.help()))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		name := unknown.GetSpecifiedName()
		if short := unknown.GetSpecifiedShortnames(); short != "" {
			name, _, _ = strings.Cut(short, "=")
			return nil, fmt.Errorf("unknown flag -%s\nhint: %s", name, fs.unknown(name, "--", "flags start with two dashes"))
		}
		return nil, fmt.Errorf("unknown flag --%s\nhint: %s", name, fs.unknown(name, "--", "--help-all lists every flag"))
	}
	return fs.set.Args(), cmp.Or(bad, err)
}

// suggest offers the choice nearest to a mistyped word, if one is near.
func suggest(word string, choices []string, prefix, otherwise string) string {
	if near, ok := plain.Nearest(word, choices); ok {
		return "did you mean " + prefix + near + "?"
	}
	return otherwise
}

func parseText(into *string) func(string) error {
	return func(s string) error {
		*into = s
		return nil
	}
}

// parseNonEmpty refuses an empty value, as from a shell variable that is not set.
func parseNonEmpty(into *string) func(string) error {
	return func(s string) error {
		if strings.TrimSpace(s) == "" {
			return errors.New("the value is empty")
		}
		*into = s
		return nil
	}
}

func parseSwitch(into *bool) func(string) error {
	return func(s string) error {
		s = strings.ToLower(s)
		*into = slices.Contains([]string{"true", "yes", "on", "1"}, s)
		if !*into && !slices.Contains([]string{"false", "no", "off", "0"}, s) {
			return fmt.Errorf("%q is neither true nor false", s)
		}
		return nil
	}
}

func parseCount(into *int, least, most int) func(string) error {
	return func(s string) (err error) {
		if *into, err = strconv.Atoi(s); err != nil || *into < least || *into > most {
			return fmt.Errorf("%q is not a whole number from %d to %s", s, least, plain.Int(most))
		}
		return nil
	}
}

func parsePositive(into *float64) func(string) error {
	return func(s string) (err error) {
		if *into, err = strconv.ParseFloat(strings.TrimPrefix(s, "$"), 64); err != nil || !(*into > 0) || math.IsInf(*into, 0) {
			return fmt.Errorf("%q is not a number above 0", s)
		}
		return nil
	}
}

// parsePoints reads points of accuracy into a share.
func parsePoints(into *float64) func(string) error {
	return func(s string) error {
		points, err := strconv.ParseFloat(strings.TrimSuffix(s, "%"), 64)
		if err != nil || !(points >= 0.1 && points < 100) {
			return fmt.Errorf("%q is not a number of points from 0.1 to under 100\nhint: 5 is the distance from 90%% to 85%%, or from a score of 0.90 to 0.85", s)
		}
		*into, err = strconv.ParseFloat(strconv.FormatFloat(points, 'f', -1, 64)+"e-2", 64) // 0.7/100 is not 0.007
		return err
	}
}

// amount matches a number with its thousands set apart or not, and a letter for its size.
var amount = regexp.MustCompile(`^((?:[1-9]\d{0,2}(?:[,_]\d{3})+|\d*)(?:\.\d+)?)(e[+-]?\d+| ?[kmb])?$`)

// readAmount reads 2000000, 2,000,000, 2e6 or 2M, and gives 0 for what is no such number.
func readAmount(s string) float64 {
	match := amount.FindStringSubmatch(strings.ToLower(strings.TrimSpace(s)))
	if match == nil {
		return 0
	}
	x, _ := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "", " ", "", "k", "e3", "m", "e6", "b", "e9").Replace(match[0]), 64)
	return x
}

// dottedThousands matches 500.000, which is half a million to some and 500 to others.
var dottedThousands = regexp.MustCompile(`\.\d{3}$`)

func parseVolume(into *int) func(string) error {
	return func(s string) error {
		x := readAmount(s)
		if x < 1 || x > min(1e12, math.MaxInt) || x != math.Trunc(x) || dottedThousands.MatchString(s) {
			return fmt.Errorf("%q is not a whole number of attempts from 1 to 1,000B\nhint: write it as 2M, 500k or 2,000,000", s)
		}
		*into = int(x)
		return nil
	}
}

func parseDollars(into *float64) func(string) error {
	return func(s string) error {
		if *into = readAmount(strings.TrimPrefix(s, "$")); !(*into > 0 && *into <= 1e9) {
			return fmt.Errorf("%q is not an amount of dollars above 0 and up to 1B\nhint: write it as 0.50 or 12, with no $, which a shell would expand", s)
		}
		return nil
	}
}

// parseOptionalNumber sets a number for which 0 differs from none.
func parseOptionalNumber(into **float64, most int) func(string) error {
	return func(s string) error {
		x, err := strconv.ParseFloat(s, 64)
		if *into = &x; err != nil || !(x >= 0 && x <= float64(most)) {
			return fmt.Errorf("%q is not a number from 0 to %s", s, plain.Int(most))
		}
		return nil
	}
}

func parseChoice(into *string, choices ...string) func(string) error {
	return func(s string) error {
		if !slices.Contains(choices, s) {
			return fmt.Errorf("%q is not one of %s", s, strings.Join(choices, ", "))
		}
		*into = s
		return nil
	}
}

// parseEither sets a switch from one of two words.
func parseEither(into *bool, off, on string) func(string) error {
	return func(s string) error {
		*into = s == on
		return parseChoice(new(string), off, on)(s)
	}
}

// parseList parses every item of a list with commas.
func parseList(parse func(string) error) func(string) error {
	return func(list string) error {
		for item := range strings.SplitSeq(list, ",") {
			if item = strings.TrimSpace(item); item == "" {
				return fmt.Errorf("%q has an empty item", list)
			}
			if err := parse(item); err != nil {
				return err
			}
		}
		return nil
	}
}

func appendTo(into *[]string) func(string) error {
	return func(s string) error {
		*into = append(*into, s)
		return nil
	}
}
