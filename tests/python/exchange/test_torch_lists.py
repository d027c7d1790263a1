"""Lists of PyTorch's tensors, whose shortcut must notice every tensor that is not plain."""

import pytest
import tenon as tn

torch = pytest.importorskip("torch")

NAMES = "bool uint8 int8 int16 int32 int64 uint16 float16 bfloat16 float32 float64 complex64"


@pytest.mark.parametrize("name", NAMES.split())
def test_tensors_are_joined_and_split_as_in_torch(name):
    whole = torch.arange(60).reshape(10, 6).to(getattr(torch, name))
    for axis, sizes in (0, [3, 0, 1, 6]), (1, [1, 5]):
        views = whole.split(sizes, axis)
        for xs in views, [x.contiguous() for x in views]:
            joined = tn.concat(xs, axis=axis)
            assert joined.dtype == name and joined.tolist() == whole.tolist()
            outs = [torch.zeros_like(x) for x in xs]
            tn.split_into(outs, joined, axis=axis)
            assert [x.tolist() for x in outs] == [x.tolist() for x in xs]
    rows = whole.split([3, 7])
    assert tn.stack_padded(rows).tolist() == tn.stack_padded(map(tn.asarray, rows)).tolist()
    assert tn.pack(rows).segments.lengths.tolist() == [3, 7]


def test_a_tensor_unlike_the_first_is_noticed():
    first = torch.ones(2)
    for other in (
        torch.tensor([2, 3], dtype=torch.int32),
        torch.tensor([2.0, 0, 3])[::2],
        torch.nn.Parameter(torch.tensor([2.0, 3])),
        torch.tensor([2.0, 3]).numpy(),
        [2, 3],
    ):
        assert tn.concat([first, other]).tolist() == [1, 1, 2, 3]
    for other in torch.ones(2)._neg_view(), torch.ones(2, dtype=torch.complex64).conj():
        with pytest.raises(BufferError, match=r"arrays\[1\] is lazily"):
            tn.concat([first.to(other.dtype), other])
    for other in torch.ones(2, device="meta"), torch.ones(2).to_sparse():
        with pytest.raises((BufferError, ValueError, RuntimeError)):
            tn.concat([first, other])


def test_a_joint_of_a_models_parameters():
    model = torch.nn.Linear(2, 3)
    joint = tn.Joint(model.parameters(), axis=None)
    expected = torch.nn.utils.parameters_to_vector(model.parameters())
    assert joint.read().tolist() == expected.tolist()
    joint.write(tn.arange(9, dtype=tn.float32))
    assert model.bias.tolist() == [6, 7, 8]
