<?xml version='1.0' encoding='utf-8'?>
<robot name="table">
  <link name="table">
    <inertial>
      <mass value="1" />
      <inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0" />
    </inertial>
    <visual>
      <geometry>
        <mesh filename="table/table_top.obj" />
      </geometry>
      <material name="table_top">
        <color rgba="0.89 0.82 0.71 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="table/table_top.obj" />
      </geometry>
    </collision>
    <visual>
      <geometry>
        <mesh filename="table/table_legs.obj" />
      </geometry>
      <material name="table_legs">
        <color rgba="0.42 0.44 0.48 1" />
      </material>
    </visual>
    <collision>
      <geometry>
        <mesh filename="table/table_legs.obj" />
      </geometry>
    </collision>
  </link>
</robot>