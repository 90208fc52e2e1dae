from bl_ext.user_default.postfx.host.bounded_cache import BoundedCache


def test_only_a_new_key_past_the_limit_drops_the_oldest_entry():
    cache = BoundedCache(2)
    cache["a"], cache["b"], cache["b"] = 1, 2, 3
    assert cache == {"a": 1, "b": 3}
    cache["c"] = 4
    assert cache == {"b": 3, "c": 4}
