package report

import (
	"bufio"
	"encoding/xml"
	"fmt"

	"worthit/internal/analysis"
	"worthit/internal/plain"
)

type junitSuite struct {
	XMLName  xml.Name    `xml:"testsuite"`
	Name     string      `xml:"name,attr"`
	Tests    int         `xml:"tests,attr"`
	Failures int         `xml:"failures,attr"`
	Errors   int         `xml:"errors,attr"`
	Skipped  int         `xml:"skipped,attr"`
	Time     int         `xml:"time,attr"`
	Cases    []junitCase `xml:"testcase"`
	Out      string      `xml:"system-out"`
}

type junitCase struct {
	Name    string        `xml:"name,attr"`
	Class   string        `xml:"classname,attr"`
	Time    int           `xml:"time,attr"` // always 0, since a rule takes none; some readers show NaN without it
	Failure *junitFailure `xml:"failure"`
	Out     string        `xml:"system-out,omitempty"`
}

type junitFailure struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"` // GitLab shows this and not the message
}

// sectionLines is a section as plain text, with each table whole.
func sectionLines(sec section) string {
	text := plain.Line(sec.Title) + "\n"
	for _, p := range sec.Parts {
		if p.Rows != nil {
			text += plain.Table(indent, p.align, p.Rows)
		} else {
			text += indent + plain.Line(p.Text) + "\n"
		}
	}
	return text
}

// writeJUnit has a case for each rule and arm. An inconclusive rule is a
// failure, since CI systems show a skipped case as harmless.
func writeJUnit(w *bufio.Writer, r Report) error {
	s := r.Summary
	suite := junitSuite{Name: "worthit"}
	if s.Simulated {
		suite.Name, suite.Out = "worthit (simulated)", simulatedLabel+"\n"
	}
	for _, f := range Lead(s) {
		suite.Out += plain.Line(f.Headline+" "+f.Detail) + "\n"
	}
	for _, sec := range choiceSections(s) {
		suite.Out += sectionLines(sec)
	}
	for _, a := range s.Arms {
		if a.MeanScore != nil {
			suite.Out += plain.Line("The mean score of "+a.Name+" is "+meanWords(*a.MeanScore)+".") + "\n"
		}
	}
	if s.Run.Judge != "" || s.Run.JudgeCalled || s.Reused != nil {
		suite.Out += plain.Line("Spent: "+dollars(s.SpentUSD, s.SpentAtLeast)+"."+judging(s)+reusing(s)) + "\n"
	}
	for _, warning := range s.Warnings {
		suite.Out += plain.Line(warning.Code+": "+r.Message(warning)) + "\n"
	}
	add := func(name, class, words string, result analysis.Result) {
		c := junitCase{Name: plain.Line(name), Class: plain.Line(class), Out: plain.Line(words)}
		if result != analysis.Pass {
			c.Failure = &junitFailure{string(result), c.Out, c.Out}
			suite.Failures++
		}
		suite.Cases = append(suite.Cases, c)
	}
	for _, g := range s.Gates {
		add(g.Rule, "worthit."+g.Arm, LoneGateLine(s, g), g.Result)
	}
	if len(s.Gates) == 0 { // an empty suite would look green whatever happened
		result := analysis.Fail
		if s.Trusted {
			result = analysis.Pass
		}
		add("the run is complete and can be trusted", "worthit", Lead(s)[0].Headline, result)
	}
	suite.Tests = len(suite.Cases)
	text, err := xml.MarshalIndent(suite, "  ", "  ")
	fmt.Fprintf(w, "%s<testsuites tests=\"%d\" failures=\"%d\" errors=\"0\" time=\"0\">\n%s\n</testsuites>\n", xml.Header, suite.Tests, suite.Failures, text)
	return err
}
