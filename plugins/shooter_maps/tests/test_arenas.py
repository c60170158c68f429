import shooter_tests


class TestWarehouse(shooter_tests.MapTest):
    map = "/shooter_maps/warehouse"


class TestCourtyard(shooter_tests.MapTest):
    map = "/shooter_maps/courtyard"
