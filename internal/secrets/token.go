package secrets

import (
	"errors"
	"strings"

	"github.com/joinery/joinery/internal/spec/yamldoc"
)

// WithWorkerToken returns the secrets with another token. Their text differs in
// that one value, so the file keeps its version and the user's comments.
func (s *Secrets) WithWorkerToken(token string) (*Secrets, error) {
	changed, err := s.edit("workerToken", token)
	if err != nil || changed.WorkerToken != token {
		return nil, errors.New("cannot change workerToken as it is written; put it on one line, without escapes")
	}
	return changed, nil
}

// edit replaces a value that is written on one line.
func (s *Secrets) edit(key, value string) (*Secrets, error) {
	doc, _ := yamldoc.Parse([]byte(s.text))
	old := doc.At(key).Node()
	lines := strings.Split(doc.Text(), "\n")
	lines[old.Line-1] = strings.Replace(lines[old.Line-1], old.Text, value, 1)
	return Parse([]byte(strings.Join(lines, "\n")))
}
