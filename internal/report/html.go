package report

import (
	"bufio"
	"errors"
)

func writeHTML(*bufio.Writer, Report) error { return errors.New("the HTML page is not built yet") }
