package settings

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWordsUndoesLine(t *testing.T) {
	want := []string{"--costs", `C:\my costs\it's "this".yaml`, "", "$HOME", "-stats"}
	words, err := Words(Line(want))
	require.NoError(t, err)
	assert.Equal(t, want, words)
	_, err = Words(`--costs "open`)
	assert.EqualError(t, err, `a " is not closed`)
}
