from hypothesis import settings as hypothesis_settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=50
)
hypothesis_settings.load_profile("seeded")
