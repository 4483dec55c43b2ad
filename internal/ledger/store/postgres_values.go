package store

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgtype"
)

// numberPlaceholders turns each ? into $1, $2 and so on. No query has one in a string.
func numberPlaceholders(query string) string {
	var b strings.Builder
	for i, part := range strings.Split(query, "?") {
		if i > 0 {
			b.WriteString("$" + strconv.Itoa(i))
		}
		b.WriteString(part)
	}
	return b.String()
}

// encode spells an argument, as text unless it is bytes. Only NULL is spelt as nil.
func encode(arg any) (value []byte, format int16) {
	switch v := arg.(type) {
	case nil:
		return nil, pgtype.TextFormatCode
	case []byte:
		return append([]byte{}, v...), pgtype.BinaryFormatCode
	case string:
		return append([]byte{}, storable(v)...), pgtype.TextFormatCode
	case int64:
		return strconv.AppendInt(nil, v, 10), pgtype.TextFormatCode
	default:
		return fmt.Append(nil, v), pgtype.TextFormatCode
	}
}

// decode reads a value, which the server has spelt as text, into dest.
func decode(value []byte, columnType uint32, dest any) error {
	var err error
	switch d := dest.(type) {
	case *string:
		*d = string(value)
	case *[]byte:
		*d, err = decodeBytes(value, columnType)
	case *int:
		*d, err = strconv.Atoi(string(value))
	case *int64:
		*d, err = strconv.ParseInt(string(value), 10, 64)
	case *float64:
		*d, err = strconv.ParseFloat(string(value), 64)
	case *bool:
		*d, err = strconv.ParseBool(string(value))
	default:
		err = fmt.Errorf("store: cannot scan into %T", dest)
	}
	return err
}

func decodeBytes(value []byte, columnType uint32) ([]byte, error) {
	if value == nil || columnType != pgtype.ByteaOID {
		return slices.Clone(value), nil
	}
	return hex.AppendDecode(nil, value[len(`\x`):])
}
