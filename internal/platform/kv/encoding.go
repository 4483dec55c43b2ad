package kv

import (
	"math"
	"sync"

	"github.com/fxamacker/cbor/v2"
)

// Values are CBOR since, unlike JSON, it keeps a file's name that is not UTF-8.
var (
	encoder = sync.OnceValue(func() cbor.EncMode {
		mode, _ := cbor.EncOptions{Time: cbor.TimeRFC3339Nano}.EncMode() // the options are valid
		return mode
	})
	decoder = sync.OnceValue(func() cbor.DecMode {
		options := cbor.DecOptions{
			UTF8:             cbor.UTF8DecodeInvalid,
			MaxArrayElements: math.MaxInt32,
			MaxMapPairs:      math.MaxInt32,
		}
		mode, _ := options.DecMode() // the options are valid
		return mode
	})
)

// Encode returns a value as tables hold it.
func Encode(value any) ([]byte, error) { return encoder().Marshal(value) }

// Decode reads what Encode wrote.
func Decode(data []byte, into any) error { return decoder().Unmarshal(data, into) }
