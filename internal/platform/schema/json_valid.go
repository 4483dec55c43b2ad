package schema

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// parseValid is Parse for JSON that is valid and within the limits, and takes a quarter of the time of the decoder's
// tokens. Anything else it leaves to those, which can say what is wrong and where.
func parseValid(data []byte) (value any, ok bool) {
	if !json.Valid(data) {
		return nil, false
	}

	var r validReader
	value = r.value(gjson.ParseBytes(data), 0)
	return value, !r.isPastLimit
}

type validReader struct {
	values      int
	isPastLimit bool
}

func (r *validReader) value(found gjson.Result, depth int) any {
	r.values++
	if r.values > maxValues || (found.Type == gjson.JSON && depth == MaxDepth) {
		r.isPastLimit = true
		return nil
	}

	switch {
	case found.Type == gjson.String:
		return found.Str
	case found.Type == gjson.Number:
		return json.Number(found.Raw)
	case found.IsObject():
		object := make(Object, 0, 8)
		for name, member := range found.ForEach {
			object = append(object, Member{Name: name.Str, Value: r.value(member, depth+1)})
			if r.isPastLimit {
				break
			}
		}
		return object
	case found.IsArray():
		list := []any{}
		for _, item := range found.ForEach {
			list = append(list, r.value(item, depth+1))
			if r.isPastLimit {
				break
			}
		}
		return list
	default:
		return found.Value() // true, false or nil
	}
}
