package heap

import (
	"bytes"
	"io"
	"testing"
	"testing/iotest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestReadAllKeepsEveryByteAsItGrows(t *testing.T) {
	for _, size := range []int{0, 7, 1 << 20, 13<<20 + 7} {
		want := bytes.Repeat([]byte("0123456"), size/7+1)[:size]
		got, err := ReadAll(iotest.HalfReader(bytes.NewReader(want)))
		require.NoError(t, err)
		assert.True(t, bytes.Equal(want, got), "%d bytes", size)
	}
	_, err := ReadAll(iotest.ErrReader(io.ErrClosedPipe))
	assert.ErrorIs(t, err, io.ErrClosedPipe)
}
