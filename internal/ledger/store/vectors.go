package store

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math"
	"slices"

	"github.com/belay-dev/belay/internal/ledger/record"
)

// Vectors are a cache, by model. A server with pgvector also keeps each in that type, and compares them itself.

// searchable selects what search can find, among some kinds.
func searchable(kinds []string) Query {
	if len(kinds) == 0 {
		kinds = record.KindNames(func(k *record.Kind) bool { return !k.Unlisted })
	}
	among, args := In(kinds)
	return Query{Where: "status NOT IN ('removed', 'superseded', 'pending', 'rejected', 'elsewhere', 'ended_elsewhere') AND kind IN " + among, Args: args}
}

// Unembedded selects the records that lack a current vector, newest first.
func Unembedded(model string, private bool) Query {
	q := searchable(nil).And("NOT EXISTS (SELECT 1 FROM vectors v WHERE v.model = ? AND v.num = records.num AND v.seq = records.seq)", model)
	if !private {
		q = q.And("NOT EXISTS (SELECT 1 FROM labels l WHERE l.name = ? AND l.value = '' AND l.num = records.num)", LabelPrivate)
	}
	q.Order = "num DESC"
	return q
}

// Embed keeps a record's vector, unless the record has changed since it was read.
func (tx *Tx) Embed(model string, r *record.Record, vector []float32) error {
	now, err := tx.row(r.ID)
	if now.Record == nil || now.Version != r.Version {
		return err
	}
	data, _ := binary.Append(nil, binary.LittleEndian, vector) // its size is fixed
	err = tx.Exec("INSERT INTO vectors (model, num, seq, data) VALUES (?, ?, ?, ?) ON CONFLICT (model, num) DO UPDATE SET seq = excluded.seq, data = excluded.data",
		model, now.num, now.seq, data)
	native, nativeErr := tx.ComparesVectors()
	if err := cmp.Or(err, nativeErr); err != nil || !native {
		return err
	}
	spelled, _ := json.Marshal(vector) // it was read from JSON
	return tx.Exec("UPDATE vectors SET native = ? WHERE model = ? AND num = ?", string(spelled), model, now.num)
}

// pgvector returns the extension's schema, if the table has its column.
func (tx *Tx) pgvector() (string, error) {
	if tx.store.Server == "" {
		return "", nil
	}
	return One[string](tx, `SELECT CAST(CAST(t.typnamespace AS regnamespace) AS TEXT) FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
		WHERE a.attrelid = CAST('vectors' AS regclass) AND a.attname = 'native'`)
}

// ComparesVectors reports whether the server does that itself.
func (tx *Tx) ComparesVectors() (bool, error) {
	extension, err := tx.pgvector()
	return extension != "", err
}

// Nearest returns the records whose vectors are most like one of length 1, with the cosines.
func (tx *Tx) Nearest(model string, vector []float32, kinds []string, keep int) (best []Scored, err error) {
	q := searchable(kinds).And("v.model = ? AND v.num = records.num AND LENGTH(v.data) = ?", model, 4*len(vector))
	q.From = "vectors v CROSS JOIN records"
	var (
		s    Scored
		data []byte
	)
	extension, err := tx.pgvector()
	if extension != "" {
		spelled, _ := json.Marshal(vector) // it was read from JSON
		q.Order, q.Limit = "2 DESC, 1 DESC", keep
		err = tx.Each(q.sql("v.num, -(v.native OPERATOR("+extension+".<#>) ?)"), append([]any{string(spelled)}, q.Args...), []any{&s.Num, &s.Score}, func() error {
			best = append(best, s)
			return nil
		})
		return best, err
	}
	err = cmp.Or(err, tx.Each(q.sql("v.num, v.data"), q.Args, []any{&s.Num, &data}, func() error {
		var sum float32
		for i, x := range vector {
			sum += x * math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
		best = append(best, Scored{s.Num, float64(sum)})
		return nil
	}))
	slices.SortFunc(best, func(a, b Scored) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Num-a.Num) })
	return best[:min(len(best), keep)], err
}
