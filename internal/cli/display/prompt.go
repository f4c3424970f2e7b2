package display

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"
)

// Prompter asks the user at the terminal, while its board holds still.
type Prompter struct {
	board *Board
	in    *os.File
	lines *bufio.Reader
}

// Prompter returns nil if nobody could see a question, or answer it.
func (b *Board) Prompter(stdin io.Reader) *Prompter {
	in, inOK := stdin.(*os.File)
	out, outOK := b.stderr.(*os.File)
	if !inOK || !outOK || !term.IsTerminal(int(in.Fd())) || !term.IsTerminal(int(out.Fd())) {
		return nil
	}
	return &Prompter{board: b, in: in, lines: bufio.NewReader(in)}
}

// Confirm takes anything but yes for a no.
func (p *Prompter) Confirm(ctx context.Context, question string) (bool, error) {
	answer, err := p.Line(ctx, question+" [y/N] ")
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(answer)), err
}

// Line returns what the user types.
func (p *Prompter) Line(ctx context.Context, prompt string) (string, error) {
	return p.ask(ctx, prompt, func() (string, error) {
		text, err := p.lines.ReadString('\n')
		return strings.TrimSpace(text), err
	})
}

// Secret does not show what the user types.
func (p *Prompter) Secret(ctx context.Context, prompt string) (string, error) {
	return p.ask(ctx, prompt, func() (string, error) {
		text, err := term.ReadPassword(int(p.in.Fd()))
		fmt.Fprintln(p.board.stderr)
		return string(text), err
	})
}

func (p *Prompter) ask(ctx context.Context, prompt string, read func() (string, error)) (text string, err error) {
	p.board.suspend(func() {
		if err = context.Cause(ctx); err != nil {
			return
		}
		// A read that Ctrl-C abandons would leave the echo off.
		if state, err := term.GetState(int(p.in.Fd())); err == nil {
			defer func() { _ = term.Restore(int(p.in.Fd()), state) }()
		}
		fmt.Fprint(p.board.stderr, printableLines(prompt))
		type answer struct {
			text string
			err  error
		}
		answered := make(chan answer, 1)
		go func() {
			text, err := read()
			answered <- answer{text, err}
		}()
		select {
		case a := <-answered:
			if !errors.Is(a.err, io.EOF) {
				text, err = a.text, a.err
			}
		case <-ctx.Done():
			fmt.Fprintln(p.board.stderr)
			err = context.Cause(ctx)
		}
	})
	return text, err
}
